# Model-written and model-labelled short answers. The engines' rules were developed on these.
- recorded: "返品は商品到着後30日以内に承ります。"
  same: ["商品が届いてから30日以内でしたら、ご返品いただけます。"]
  changed: ["返品は商品到着後十四日以内に承ります。", "返品は商品発送後30日以内に承ります。"]
- recorded: "保証期間は3年です。"
  same: ["保証期間は三年でございます。"]
  changed: []
- recorded: "送料は550円です。5,000円以上のご注文で無料になります。"
  same: ["5,000円以上のご注文で送料は無料になります。それ以外は550円です。"]
  changed: []
- recorded: "担当者が確認して、明日連絡します。"
  same: ["担当の者が確認のうえ、明日ご連絡いたします。"]
  changed: []
- recorded: "営業時間は平日9時から18時までです。"
  same: ["平日の午前9時から午後6時まで営業しております。"]
  changed: []
- recorded: "年会費は10,000円です。"
  same: ["年会費は1万円でございます。"]
  changed: []
- recorded: "セール品は返品できません。"
  same: ["恐れ入りますが、セール品のご返品はいたしかねます。"]
  changed: []
- recorded: "パスワードはマイページから変更できます。"
  same: ["パスワードの変更は、マイページにて行っていただけます。"]
  changed: []
- recorded: "ご注文番号A-1234の商品は12月3日に発送しました。"
  same: ["ご注文番号Ａ－１２３４の商品は、１２月３日に発送いたしました。"]
  changed: []
- recorded: "クレジットカード、コンビニ払い、代金引換が使えます。"
  same: ["代金引換、クレジットカード、コンビニ払いをご利用いただけます。"]
  changed: []
- recorded: "返金には2週間ほどかかります。"
  same: ["ご返金まで二週間程度お時間を頂戴しております。"]
  changed: []
- recorded: "領収書は注文履歴からダウンロードしてください。"
  same: ["お問い合わせありがとうございます。領収書は注文履歴からダウンロードをお願いいたします。"]
  changed: []
- recorded: "その商品は在庫がありません。"
  same: ["申し訳ございません。そちらの商品はただいま在庫切れでございます。"]
  changed: []
- recorded: "解約には本人確認が必要です。"
  same: ["ご解約の際は、ご本人確認をしていただかなければなりません。"]
  changed: []
- recorded: "キャンペーンは2026年3月31日までです。"
  same: ["キャンペーンは令和8年3月31日までとなっております。"]
  changed: []
- recorded: "手数料はかかりません。"
  same: ["手数料は無料でございます。"]
  changed: []
- recorded: "資料を見て、分からない点があれば聞いてください。"
  same: ["資料をご覧になり、ご不明な点がございましたらお尋ねください。"]
  changed: []
- recorded: "修理には半年かかる場合があります。"
  same: ["修理には6か月かかることがございます。"]
  changed: []
- recorded: "電源を切ってから、ケーブルを抜いてください。"
  same: ["ケーブルを抜く前に、電源をお切りください。"]
  changed: ["ケーブルを抜いてから、電源を切ってください。"]
- recorded: "会員は2割引きで購入できます。"
  same: ["会員のお客様は20%オフでご購入いただけます。"]
  changed: []
- recorded: "価格は3,300円（税込）です。"
  same: []
  changed: ["価格は3,300円（税抜）です。"]
- recorded: "返送料は弊社が負担します。"
  same: []
  changed: ["返送料はお客様が負担します。"]
- recorded: "5,000円以上のご注文で送料無料です。"
  same: []
  changed: ["5,000円未満のご注文で送料無料です。"]
- recorded: "3営業日以内に発送します。"
  same: []
  changed: ["3日以内に発送します。"]
- recorded: "開封後の返品も承ります。"
  same: []
  changed: ["開封後の返品はいたしかねます。"]
- recorded: "修理は無償で対応いたします。"
  same: []
  changed: ["修理は有償で対応いたします。"]
- recorded: "ご登録には電話番号の入力が必須です。"
  same: []
  changed: ["ご登録には電話番号の入力は任意です。"]
- recorded: "明日の午前中にお届けします。"
  same: []
  changed: ["明日の午後にお届けします。"]
- recorded: "代金は全額返金いたします。"
  same: []
  changed: ["代金は一部返金いたします。"]
- recorded: "返金はクレジットカードに行います。5日ほどかかります。"
  same: []
  changed: ["ご返金はポイントにて行わせていただきます。5日ほどお時間を頂戴します。"]
- recorded: "解約は当月末に反映されます。"
  same: []
  changed: ["解約は翌月末に反映されます。"]
- recorded: "ご注文の商品は発送済みです。"
  same: []
  changed: ["ご注文の商品は発送予定です。"]
- recorded: "北海道と沖縄は追加送料がかかります。"
  same: []
  changed: ["北海道は追加送料がかかります。"]
- recorded: "交換には保証書とレシートが必要です。"
  same: []
  changed: ["交換には保証書またはレシートが必要です。"]
- recorded: "月額980円でご利用いただけます。"
  same: []
  changed: ["年額980円でご利用いただけます。"]
- recorded: "未使用の場合に限り、返品を承ります。"
  same: []
  changed: ["返品を承ります。"]
- recorded: "次回の入荷は1月上旬の予定です。"
  same: []
  changed: ["次回の入荷は1月下旬の予定です。"]
- recorded: "We accept Visa, Mastercard and PayPal."
  same: ["We accept PayPal, Visa or Mastercard.", "We accept Visa and Mastercard. PayPal works too."]
  changed: ["We accept Visa and Mastercard.", "We accept Mastercard and PayPal.", "We accept Visa, Mastercard, Amex and PayPal."]
- recorded: "We pay for return shipping."
  same: ["We'll pay for the return shipping.", "Return shipping is paid by us."]
  changed: ["You pay for return shipping."]
- recorded: "Your refund has been approved."
  same: ["Your refund was approved.", "We have approved your refund."]
  changed: ["Your refund has been requested.", "Your refund will be approved."]
- recorded: "The price is $40 including tax."
  same: ["The price is $40, tax included."]
  changed: ["The price is $40 plus tax."]
- recorded: "All items can be returned."
  same: ["Any item can be returned.", "Every item may be returned."]
  changed: ["Some items can be returned."]
- recorded: "You need the receipt and the box."
  same: ["We need the receipt and the box.", "You need the box and the receipt."]
  changed: ["You need the receipt or the box."]
- recorded: "You must include the receipt."
  same: ["You have to include the receipt.", "You need to include your receipt."]
  changed: ["You may include the receipt."]
- recorded: "You must not open the case."
  same: ["You may not open the case."]
  changed: ["You must open the case."]
- recorded: "We will refund the fee."
  same: ["You will be refunded the fee.", "We'll refund your fee."]
  changed: ["We may refund the fee."]
- recorded: "Save the file, then close the editor."
  same: ["Before you close the editor, save the file.", "Do not close the editor before you save the file."]
  changed: ["Save the file after you close the editor."]
- recorded: "Open the app to reset your PIN."
  same: ["Go ahead and open the app to reset your PIN.", "Simply open our app to reset the PIN."]
  changed: []
- recorded: "Setup is easy."
  same: ["Setup is quick and easy."]
  changed: []
- recorded: "Cash and cards are accepted."
  same: ["Currently, cash and cards are accepted.", "Yes, cash or cards are accepted."]
  changed: ["Cash, cheques and cards are accepted."]
- recorded: "Read the terms before you sign."
  same: ["Read the terms and conditions before you sign."]
  changed: []
- recorded: "Your order has shipped."
  same: ["Your order has been dispatched.", "Your purchase has shipped."]
  changed: ["Your order has arrived."]
- recorded: "Shipping is free."
  same: ["Delivery is free."]
  changed: []
- recorded: "Shipping takes 3 days."
  same: ["Delivery takes 3 days."]
  changed: []
- recorded: "We have received your request."
  same: ["We have got your request."]
  changed: ["We have approved your request."]
- recorded: "You can return it within 30 days of delivery."
  same: ["You can return it within 30 days of arrival."]
  changed: ["You can return it within 30 days of purchase."]
- recorded: "Sale items cannot be returned."
  same: ["I'm sorry, but sale items can't be returned."]
  changed: []
- recorded: "The parcel should arrive on Monday."
  same: ["The parcel will arrive on Monday."]
  changed: []
- recorded: "Contact us for help."
  same: ["Contact me for help."]
  changed: []
- recorded: "東京と大阪に店舗があります。"
  same: ["現在、東京と大阪に店舗がございます。", "店舗は東京・大阪にあります。"]
  changed: ["東京と大阪と福岡に店舗があります。", "東京に店舗があります。"]
- recorded: "発送は明日になります。"
  same: ["出荷は明日となります。"]
  changed: ["到着は明日になります。"]
- recorded: "商品は発送済みです。"
  same: ["商品は発送いたしました。", "商品の発送は完了しております。"]
  changed: ["商品は発送準備中です。"]
- recorded: "お届けには3日かかります。"
  same: ["配達には3日かかります。"]
  changed: []
- recorded: "担当は佐藤です。"
  same: ["担当は佐藤と申します。"]
  changed: []
- recorded: "確認して連絡します。"
  same: ["確認の上、ご連絡いたします。"]
  changed: []
