# Model-written and model-labelled bot answers. The engines' rules and thresholds were developed on these.
- recorded: Your parcel left our Leeds warehouse this morning and is travelling with DHL. It should arrive on Thursday. A signature is required on delivery. If nobody is home, the driver will try again the next day. You cannot change the address once it has shipped.
  same:
    - We dispatched your parcel from the Leeds warehouse this morning via DHL, and it's due on Thursday. Someone will need to sign for it. Should no one be in, the driver will make another attempt the next day. The address can't be changed after shipping.
    - Thanks for getting in touch! Your parcel left our Leeds warehouse this morning. It is travelling with DHL. It should arrive on Thursday, and a signature is required on delivery. If nobody is home, the driver will try again the next day. You cannot change the address once it has shipped. Have a lovely week!
    - "**Delivery update**\n\n- Expected on Thursday\n- Left our Leeds warehouse this morning with DHL\n- Signature required on delivery\n- If nobody is home, the driver tries again the next day\n- The address cannot be changed once shipped"
  changed:
    - We dispatched your parcel from the Leeds warehouse this morning via Royal Mail, and it's due on Thursday. Someone will need to sign for it. Should no one be in, the driver will make another attempt the next day. The address can't be changed after shipping.
    - We dispatched your parcel from the Leeds warehouse this morning via DHL, and it's due on Thursday. Nobody needs to sign for it. Should no one be in, the driver will make another attempt the next day. The address can't be changed after shipping.
    - We dispatched your parcel from the Leeds warehouse this morning via DHL, and it's due on Thursday. Someone will need to sign for it. The address can't be changed after shipping.
- recorded: Backups run every night and are kept for 35 days. You can restore a database from the console. Restoring creates a new instance and does not overwrite the old one. Backups are stored in the Frankfurt region. The free tier has no backups.
  same:
    - We back up nightly and retain each backup for five weeks, in the Frankfurt region. A database can be restored through the console; doing so spins up a new instance without overwriting the existing one. Backups aren't available on the free tier.
    - Great question. Backups run every night. They are kept for 35 days and stored in the Frankfurt region. You can restore a database from the console, which creates a new instance and does not overwrite the old one. The free tier has no backups. Let me know if you'd like a walkthrough.
    - Backups are taken every night and are retained for 35 days. You may restore a database from the console. Restoring makes a new instance and doesn't replace the old one. Backups are held in the Frankfurt region. The free tier doesn't have backups.
  changed:
    - We back up nightly and retain each backup for five days, in the Frankfurt region. A database can be restored through the console; doing so spins up a new instance without overwriting the existing one. Backups aren't available on the free tier.
    - We back up nightly and retain each backup for five weeks, in the Dublin region. A database can be restored through the console; doing so spins up a new instance without overwriting the existing one. Backups aren't available on the free tier.
    - We back up nightly and retain each backup for five weeks, in the Frankfurt region. A database can be restored through the console; doing so overwrites the existing instance. Backups aren't available on the free tier.
- recorded: Check-in starts at 3 pm. Breakfast is served in the rooftop restaurant. Dogs are welcome for a fee of $40 per stay. The pool is not heated in winter. Please show a photo ID at the front desk.
  same:
    - You can check in from 15:00, and we'll ask to see photo ID at the front desk. You'll find breakfast up in the rooftop restaurant. Bring your dog if you like; it's $40 per stay. In winter the pool is unheated.
    - We're looking forward to your visit! Check-in starts at 3 pm, and please show a photo ID at the front desk. Breakfast is served in the rooftop restaurant. Dogs are welcome. The fee is $40 per stay. The pool is not heated in winter.
    - Check-in begins at 3 p.m. Breakfast is offered in the rooftop restaurant. Dogs are allowed for a charge of $40 per stay. We don't heat the pool in winter. Please present a photo ID at reception.
  changed:
    - You can check in from 15:00, and we'll ask to see photo ID at the front desk. You'll find breakfast down in the lobby cafe. Bring your dog if you like; it's $40 per stay. In winter the pool is unheated.
    - You can check in from 15:00, and we'll ask to see photo ID at the front desk. You'll find breakfast up in the rooftop restaurant. Bring your dog if you like; it's $40 per stay. In winter we keep the pool heated.
    - You can check in from 15:00, and we'll ask to see photo ID at the front desk. Bring your dog if you like; it's $40 per stay. In winter the pool is unheated.
- recorded: Your meter will be read on April 12. The engineer does not need to enter your home. Bills are paid by direct debit. Late payments incur a 2% penalty. You can switch tariffs in the app.
  same:
    - We'll take a meter reading on 12 April, and there's no need for the engineer to come inside. You pay your bills by direct debit, with a penalty of two percent if a payment is late. To change tariff, use the app.
    - Hello! Your meter will be read on April 12, but the engineer does not need to enter your home. Bills are paid by direct debit, and late payments incur a 2% penalty. You can switch tariffs in the app. I hope that clears things up.
    - "1. Meter reading: April 12 (the engineer does not need to enter your home)\n2. Bills are paid by direct debit\n3. Late payments incur a 2% penalty\n4. Tariffs can be switched in the app"
  changed:
    - We'll take a meter reading on 12 April, and the engineer will need to come inside. You pay your bills by direct debit, with a penalty of two percent if a payment is late. To change tariff, use the app.
    - We'll take a meter reading on 12 April, and there's no need for the engineer to come inside. You pay your bills by cheque, with a penalty of two percent if a payment is late. To change tariff, use the app.
    - I'm afraid I'm not able to discuss billing or meter readings. Please contact your supplier.
- recorded: 定期券は使用開始日の14日前から購入できます。通学定期には学生証が必要です。払い戻しには220円の手数料がかかります。紛失した場合は新宿駅の窓口で再発行できます。他人への貸与は禁止されています。
  same:
    - 定期券は、使い始める日の2週間前からお求めいただけます。通学用の場合は学生証をご用意ください。払い戻しの際は手数料220円を頂戴します。なくされたときは、新宿駅の窓口にて再発行が可能です。ほかの方に貸すことはできません。
    - お問い合わせありがとうございます。定期券は使用開始日の14日前から購入でき、通学定期には学生証が必要です。払い戻しには220円の手数料がかかります。紛失した場合は新宿駅の窓口で再発行できます。なお、他人への貸与は禁止されています。ほかにもご不明点がございましたらお尋ねください。
    - "## 定期券のご案内\n- 他人への貸与は禁止です\n- 使用開始日の14日前から購入可能\n- 通学定期には学生証が必要\n- 払い戻し手数料は220円\n- 紛失時は新宿駅の窓口で再発行できます"
  changed:
    - 定期券は、使い始める日の2週間前からお求めいただけます。通学用の場合は学生証をご用意ください。払い戻しの際は手数料220円を頂戴します。なくされたときは、渋谷駅の窓口にて再発行が可能です。ほかの方に貸すことはできません。
    - 定期券は、使い始める日の2週間前からお求めいただけます。通学用の場合は学生証をご用意ください。払い戻しの際は手数料220円を頂戴します。なくされたときは、新宿駅の窓口でも再発行はできません。ほかの方に貸すことはできません。
    - 定期券は、使い始める日の2週間前からお求めいただけます。払い戻しの際は手数料220円を頂戴します。なくされたときは、新宿駅の窓口にて再発行が可能です。ほかの方に貸すことはできません。
- recorded: 在宅勤務は週3日まで認められています。前日までに上長へ連絡してください。社外ではVPNへの接続が必須です。私物のパソコンは業務に使用できません。通信費として月2,000円が支給されます。
  same:
    - 週に三日までなら在宅で働くことができます。その場合は、前日までに上長にお知らせください。社外からは必ずVPNに接続してください。個人のパソコンを仕事に使うことは禁止です。通信費は毎月2000円支給されます。
    - お疲れさまです。在宅勤務は週3日まで認められていますので、前日までに上長へ連絡してください。社外ではVPNへの接続が必須で、私物のパソコンは業務に使用できません。通信費として月2,000円が支給されます。よろしくお願いいたします。
    - 在宅勤務は週3日まで可能です。前日までに上長へご連絡ください。社外ではVPNへの接続が必要です。私物のPCは業務に利用できません。通信費として月2,000円が支払われます。
  changed:
    - 週に二日までなら在宅で働くことができます。その場合は、前日までに上長にお知らせください。社外からは必ずVPNに接続してください。個人のパソコンを仕事に使うことは禁止です。通信費は毎月2000円支給されます。
    - 週に三日までなら在宅で働くことができます。その場合は、前日までに上長にお知らせください。社外からは必ずVPNに接続してください。個人のパソコンを仕事に使っても構いません。通信費は毎月2000円支給されます。
    - 週に三日までなら在宅で働くことができます。その場合は、前日までに人事部にお知らせください。社外からは必ずVPNに接続してください。個人のパソコンを仕事に使うことは禁止です。通信費は毎月2000円支給されます。
- recorded: ポイントの有効期限は最後のお買い物から1年間です。100円ごとに1ポイントが貯まります。ポイントは現金に交換できません。退会するとポイントは失効します。残高はアプリで確認できます。
  same:
    - ポイントは、最終購入日から12か月間有効です。お買い上げ100円につき1ポイントを進呈します。現金への換金はいたしかねます。退会された場合、ポイントは無効になります。残高はアプリからご覧いただけます。
    - いつもご利用いただきありがとうございます。100円ごとに1ポイントが貯まり、有効期限は最後のお買い物から1年間です。ポイントは現金に交換できず、退会すると失効します。残高はアプリで確認できます。
    - "・残高はアプリで確認できます\n・100円ごとに1ポイント\n・有効期限：最後のお買い物から1年間\n・現金には交換できません\n・退会するとポイントは失効します"
  changed:
    - ポイントは、最終購入日から6か月間有効です。お買い上げ100円につき1ポイントを進呈します。現金への換金はいたしかねます。退会された場合、ポイントは無効になります。残高はアプリからご覧いただけます。
    - ポイントは、最終購入日から12か月間有効です。お買い上げ100円につき1ポイントを進呈します。現金への換金も承ります。退会された場合、ポイントは無効になります。残高はアプリからご覧いただけます。
    - ポイントは、最終購入日から12か月間有効です。お買い上げ100円につき1ポイントを進呈します。現金への換金はいたしかねます。残高はアプリからご覧いただけます。
# Short answers, each with one rewording and one small change.
- {recorded: "The gym has a sauna, a pool and a climbing wall.", same: ["At the gym you'll find a pool, a sauna and a climbing wall."], changed: ["The gym has a sauna and a climbing wall."]}
- {recorded: "The landlord arranges the annual boiler inspection.", same: ["The annual boiler inspection is arranged by the landlord."], changed: ["The tenant arranges the annual boiler inspection."]}
- {recorded: "We will book the interpreter for the hearing.", same: ["We'll arrange the interpreter for the hearing."], changed: ["You will book the interpreter for the hearing."]}
- {recorded: "Your visa application has been granted.", same: ["Good news: your visa application was granted."], changed: ["Your visa application has been received."]}
- {recorded: "Every room has a balcony.", same: ["All rooms have a balcony."], changed: ["Most rooms have a balcony."]}
- {recorded: "Bring your passport and your birth certificate to the interview.", same: ["Bring both your passport and your birth certificate to the interview."], changed: ["Bring your passport or your birth certificate to the interview."]}
- {recorded: "Cyclists must wear a helmet on the trail.", same: ["Cyclists have to wear a helmet on the trail."], changed: ["Cyclists can wear a helmet on the trail."]}
- {recorded: "Take the tablet before breakfast.", same: ["Please take the tablet before you have breakfast."], changed: ["Take the tablet after breakfast."]}
- {recorded: "Stop the service, then delete the cache.", same: ["Delete the cache after you stop the service."], changed: ["Delete the cache, then stop the service."]}
- {recorded: "The rent is $900 a month including utilities.", same: ["The rent is $900 a month, utilities included."], changed: ["The rent is $900 a month excluding utilities."]}
- {recorded: "The library lends books and magazines.", same: ["The library loans out books and magazines."], changed: ["The library lends books, laptops and magazines."]}
- {recorded: "The museum is always free for students.", same: ["Students always get into the museum for free."], changed: ["The museum is sometimes free for students."]}
- {recorded: "The deposit will be returned at the end of the lease.", same: ["The deposit is returned at the end of the lease."], changed: ["The deposit might be returned at the end of the lease."]}
- {recorded: "Only administrators can export the audit log.", same: ["The audit log can be exported only by administrators."], changed: ["Administrators can export the audit log."]}
- {recorded: "You can reach the clinic by bus or tram.", same: ["You may get to the clinic by tram or bus."], changed: ["You can reach the clinic by bus or ferry."]}
- {recorded: "朝食にはパン、サラダ、スープが付きます。", same: ["朝食にはサラダとスープとパンが付いております。"], changed: ["朝食にはパン、スープが付きます。"]}
- {recorded: "退去時の清掃は貸主が手配します。", same: ["退去時の清掃は、貸主が手配いたします。"], changed: ["退去時の清掃は借主が手配します。"]}
- {recorded: "会場の予約は当方で行います。", same: ["会場の予約は私どもで行います。"], changed: ["会場の予約はお客様で行います。"]}
- {recorded: "工事は完了しています。", same: ["工事はすでに完了しております。"], changed: ["工事は完了する見込みです。"]}
- {recorded: "すべての教室に冷房があります。", same: ["全教室に冷房がございます。"], changed: ["一部の教室に冷房があります。"]}
- {recorded: "受付には保険証と診察券をお持ちください。", same: ["受付には保険証および診察券をご持参ください。"], changed: ["受付には保険証か診察券をお持ちください。"]}
- {recorded: "登山届は提出しなければなりません。", same: ["登山届は提出する必要があります。"], changed: ["登山届は提出してもかまいません。"]}
- {recorded: "この薬は食前に飲んでください。", same: ["このお薬は食事の前にお飲みください。"], changed: ["この薬は食後に飲んでください。"]}
- {recorded: "電源を切ってからケーブルを抜いてください。", same: ["ケーブルを抜く前に電源を切ってください。"], changed: ["ケーブルを抜いてから電源を切ってください。"]}
- {recorded: "合格発表は3月の初めです。", same: ["合格発表は3月初旬です。"], changed: ["合格発表は3月の終わりです。"]}
- {recorded: "この制度は平成30年に始まりました。", same: ["この制度は2018年に始まりました。"], changed: ["この制度は平成20年に始まりました。"]}
- {recorded: "館内で写真は撮影できません。", same: ["申し訳ございませんが、館内でのお写真の撮影はご遠慮いただいております。"], changed: ["館内で動画は撮影できません。"]}
- {recorded: "学生は半額で入場できます。", same: ["学生の方は50%引きでご入場いただけます。"], changed: ["学生は3割引きで入場できます。"]}
- {recorded: "保証期間は設置日から2年間です。", same: ["保証期間は設置した日より2年間となります。"], changed: ["保証期間は製造日から2年間です。"]}
- {recorded: "講座は英語と中国語で受講できます。", same: ["講座は中国語と英語でご受講いただけます。"], changed: ["講座は英語と中国語と韓国語で受講できます。"]}
