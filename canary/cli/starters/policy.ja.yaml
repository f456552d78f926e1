# yaml-language-server: $schema=./llm-canary.policy.schema.json
# 上の行で、エディターの入力補完が使えます。そのファイルも一緒にコミットし、llm-canary を更新したら
# 次のコマンドで作り直してください：llm-canary schema policy > llm-canary.policy.schema.json

# エージェントのツールをすべて書くと、名前の打ち間違いが見つかります。ツール定義のファイルも指定できます。
tools: [注文照会, 返金, 顧客削除]

rules:
