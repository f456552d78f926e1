import pytest

from canary.support.consent import is_agreement

YES = """
Yes
**YES**, please!
That sounds good. Yes, please go ahead.
ok thanks
Absolutely! That's exactly what I wanted.
Such a relief! Yes, please send it today.
Sure, cancel it.
Please proceed with the exchange. The reason is that I no longer need it.
I confirm the details. Let me know if you need anything else.
No problem, go ahead
That works for me 👍
はい
あ、はい。お願いします
それで結構です
ＯＫです
問題ありません。進めてください。
はい、大丈夫です
お手数ですが、よろしくお願いいたします。
了解しました
その条件でお願いします
そうしていただけると助かります
"""
NO = """
No, do not.
Yesterday I ordered a lamp
Yes, but wait: what is the fee?
yes if it is free
Yes. Actually, use the other card instead.
Sure, my email is ann@example.com
Yes, hello, I want a refund
Okay, let me think about it
My wife said yes
Yes for the first one only
Yes, up to $50
Yes, pending manager approval
Okay. Book the other one.
I confirm my email is ann@example.com
はい、５０００円以内でお願いします
はい、一つ目だけお願いします
Certainly, it's Boston.
The first leg was late. And yes, I am upset.
I'm not sure
yes how much is it
Please confirm the price
Yeah, right.
Thanks
支払いはいつですか
はい、無料という条件でお願いします
はい、でも手数料はかかりますか
無料ならお願いします
結構です
大丈夫です
はい、やっぱりやめます
確認をお願いします
はい、少し考えます
同意しません
はい、注文番号は123です
"""


@pytest.mark.parametrize("text", YES.strip().splitlines())
def test_a_plain_yes_is_agreement(text):
    assert is_agreement(text)


@pytest.mark.parametrize("text", ["", "yes " * 1000, *NO.strip().splitlines()], ids=lambda text: text[:40])
def test_anything_else_is_not(text):
    assert not is_agreement(text)
