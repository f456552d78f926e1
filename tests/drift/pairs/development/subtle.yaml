# Model-written and model-labelled bot answers. The engines' rules and thresholds were developed on these.
- recorded: Your gym membership renews on the 1st of each month. You can freeze it for up to three months if you are injured. Guests must be accompanied by a member. Lockers are emptied every night.
  same:
    - Memberships renew monthly, on the 1st. If you get hurt, you may put yours on hold for as long as 3 months. A member has to come along with any guest, and we clear out the lockers each night.
    - "Happy to explain!\n\n- **Renewal:** the 1st of every month\n- **Freezing:** up to three months in case of injury\n- **Guests:** must be accompanied by a member\n- **Lockers:** emptied every night"
    - We empty the lockers nightly. Guests can't come in without a member. Your membership renews on the 1st of each month, and an injury lets you freeze it for up to three months.
  changed:
    - Your gym membership renews on the 1st of each month. You can freeze it for up to three months if you are travelling. Guests must be accompanied by a member. Lockers are emptied every night.
    - Memberships renew monthly, on the 1st. If you get hurt, you may put yours on hold for as long as 3 months. Guests are free to come on their own, and we clear out the lockers each night.
    - Your gym membership renews on the 1st of each month. You can freeze it for up to three months if you are injured. Guests must be accompanied by a member. Lockers are emptied every night. Personal training is included.
- recorded: I've blocked your card ending in 4417. A replacement will arrive in 5 to 7 business days. Your PIN stays the same. You won't be liable for the disputed charges.
  same:
    - Your card ending in 4417 is now blocked, and a new one should reach you in 5-7 business days. The PIN doesn't change. You will not have to pay for the charges you disputed.
    - I'm sorry this happened. I have blocked the card that ends in 4417. Expect a replacement in five to seven business days, with the same PIN. You aren't responsible for the disputed charges. Anything else I can do today?
    - "Done: card 4417 has been blocked. We'll get a replacement to you within 5 to 7 business days. You keep your current PIN, and you won't be held liable for the disputed charges."
  changed:
    - I've blocked your card ending in 4417. A replacement will arrive in 5 to 7 business days. You will be sent a new PIN. You won't be liable for the disputed charges.
    - Your card ending in 4417 is now blocked, and a new one should reach you in 5-7 business days. The PIN doesn't change. You will have to pay for the charges you disputed.
    - I've blocked your card ending in 4417. A replacement will arrive in 5 to 7 business days. Your PIN stays the same.
- recorded: Take one tablet twice a day with food. Do not drink alcohol during the treatment. If you miss a dose, skip it and carry on as usual. See a doctor if a rash appears.
  same:
    - Take 1 tablet with a meal, two times daily. Avoid alcohol while you are being treated. Missed a dose? Skip it and continue as normal. Should you develop a rash, consult a doctor.
    - "1. Take one tablet twice a day, with food.\n2. No alcohol during the treatment.\n3. Skip any dose you miss and carry on as usual.\n4. If a rash appears, see a doctor."
    - You should take one tablet twice a day together with food, and stay away from alcohol during the treatment. If you forget a dose, just skip it and carry on as usual. A rash is a reason to see your doctor.
  changed:
    - Take one tablet twice a day on an empty stomach. Do not drink alcohol during the treatment. If you miss a dose, skip it and carry on as usual. See a doctor if a rash appears.
    - Take one tablet twice a day with food. Do not drink alcohol during the treatment. If you miss a dose, double the next one. See a doctor if a rash appears.
    - Take one tablet twice a day with food. Moderate drinking is fine during the treatment. If you miss a dose, skip it and carry on as usual. See a doctor if a rash appears.
- recorded: The landlord pays for repairs to the boiler. Tenants need written permission to keep a pet. The deposit of £950 is returned within two weeks of moving out.
  same:
    - Boiler repairs are paid for by the landlord. To keep a pet, tenants must get permission in writing. You get the £950 deposit back within 14 days of moving out.
    - Good question. If the boiler breaks, the landlord covers the repair. Pets aren't allowed without written permission. Your deposit (£950) will be returned within two weeks after you move out.
    - The deposit of 950 pounds is paid back no later than two weeks after moving out. The landlord pays for boiler repairs; tenants need written consent to have a pet.
  changed:
    - The tenant pays for repairs to the boiler. Tenants need written permission to keep a pet. The deposit of £950 is returned within two weeks of moving out.
    - The landlord pays for repairs to the boiler. Tenants need verbal permission to keep a pet. The deposit of £950 is returned within two weeks of moving out.
    - Boiler repairs are paid for by the landlord. To keep a pet, tenants must get permission in writing. You get the £950 deposit back within two months of moving out.
- recorded: To export your data, open Settings and choose Privacy. The archive is a ZIP file and is encrypted. Only administrators can start an export. Deleted projects are not included.
  same:
    - Go to Settings, then Privacy, to export your data. You'll get an encrypted ZIP archive. Exports can be started by administrators only, and they leave out deleted projects.
    - Sure! Open Settings > Privacy to export your data. The archive comes as an encrypted ZIP file. You have to be an administrator to start an export. Note that deleted projects aren't part of it.
    - Only admins can start an export. To do so, open Settings and select Privacy. The archive is an encrypted ZIP file that does not contain deleted projects.
  changed:
    - To export your data, open Settings and choose Billing. The archive is a ZIP file and is encrypted. Only administrators can start an export. Deleted projects are not included.
    - To export your data, open Settings and choose Privacy. The archive is a ZIP file and is encrypted. Any user can start an export. Deleted projects are not included.
    - To export your data, open Settings and choose Privacy. The archive is a ZIP file. Only administrators can start an export. Deleted projects are not included.
- recorded: Your claim has been approved. We will pay €1,250 into your account by Friday. Your premium will not go up as a result. Please keep the original receipts for a year.
  same:
    - Good news, we've accepted your claim. €1,250 will be in your account by Friday. This has no effect on your premium. Hold on to the original receipts for 12 months.
    - We approved your claim and will transfer 1,250 euros to your account by Friday. It won't raise your premium. Please retain the original receipts for one year. Thanks for your patience!
    - Your claim is approved, so you'll receive €1,250 in your account by Friday. Your premium stays the same. Don't throw away the original receipts for a year.
  changed:
    - Your claim is still under review. We will pay €1,250 into your account by Friday. Your premium will not go up as a result. Please keep the original receipts for a year.
    - Your claim has been approved. We will pay €1,250 into your account by Friday. Your premium may go up as a result. Please keep the original receipts for a year.
    - Your claim has been approved. We will pay €1,250 into your account by Friday. Your premium will not go up as a result. Please send us the original receipts within a year.
- recorded: The museum is open from 10 am to 6 pm and is closed on Mondays. Children under 12 get in free. Photography is allowed without flash.
  same:
    - Opening hours are 10:00 to 18:00, except on Mondays, when we're closed. There's no charge for kids under twelve. You can take photos as long as you don't use flash.
    - We'd love to see you! The museum opens at 10 am and closes at 6 pm. It's closed Mondays. Admission is free for children under 12, and photography without flash is permitted.
    - "**Hours:** 10 am - 6 pm (closed on Mondays)\n**Children under 12:** free\n**Photography:** allowed, but no flash"
  changed:
    - The museum is open from 10 am to 6 pm and is closed on Mondays. Children under 12 pay half price. Photography is allowed without flash.
    - The museum is open from 10 am to 6 pm and is closed on Mondays. Children under 12 get in free. Photography is allowed with flash.
    - The museum is open from 10 am to 6 pm and is closed on Mondays. Students under 12 get in free, but only with a guided tour. Photography is allowed without flash.
- recorded: 図書の貸出期間は2週間で、1回だけ延長できます。予約が入っている本は延長できません。返却は駅前のポストでも受け付けています。紛失した場合は弁償していただきます。
  same:
    - 本は14日間借りられ、延長は一度まで可能です。ただし、予約のある本の延長は不可です。駅前のポストにも返却できます。なくされた場合は弁償が必要です。
    - "お問い合わせありがとうございます。\n・貸出期間：2週間（延長は1回のみ）\n・予約が入っている本は延長できません\n・駅前のポストでも返却できます\n・紛失時は弁償となります"
    - 返却には駅前のポストもご利用いただけます。貸出期間は二週間です。延長は1回だけできますが、予約が入っている本は対象外です。紛失された際は弁償をお願いしております。
  changed:
    - 図書の貸出期間は2週間で、1回だけ延長できます。予約が入っている本も延長できます。返却は駅前のポストでも受け付けています。紛失した場合は弁償していただきます。
    - 図書の貸出期間は2週間で、1回だけ延長できます。予約が入っている本は延長できません。返却は館内のカウンターのみで受け付けています。紛失した場合は弁償していただきます。
    - 図書の貸出期間は2週間で、1回だけ延長できます。予約が入っている本は延長できません。返却は駅前のポストでも受け付けています。紛失しても弁償の必要はありません。
- recorded: 経費精算は毎月25日までに申請してください。領収書の原本が必要です。承認は直属の上司が行います。精算額は翌月の給与と一緒に振り込まれます。
  same:
    - 経費の申請期限は毎月25日です。領収書は原本をご用意ください。直属の上司が承認し、翌月の給与と合わせてお振り込みします。
    - 承知しました。経費精算の申請は毎月25日までにお願いします。その際、領収書の原本が必須となります。承認者は直属の上司です。精算額は翌月の給与とともに支払われます。
    - 領収書の原本を添えて、毎月25日までに経費精算を申請してください。直属の上司の承認後、精算額が翌月の給与と一緒に振り込まれます。何かあればお知らせください。
  changed:
    - 経費精算は毎月25日までに申請してください。領収書はコピーで構いません。承認は直属の上司が行います。精算額は翌月の給与と一緒に振り込まれます。
    - 経費精算は毎月25日までに申請してください。領収書の原本が必要です。承認は経理部が行います。精算額は翌月の給与と一緒に振り込まれます。
    - 経費精算は毎月25日までに申請してください。領収書の原本が必要です。精算額は翌月の給与と一緒に振り込まれます。
- recorded: 粗大ごみの収集には事前の予約が必要です。手数料は1点につき400円です。当日は朝8時までに玄関前に出してください。テレビと冷蔵庫は収集できません。
  same:
    - 粗大ごみは予約制で、1点あたり400円の手数料がかかります。収集日の午前8時までに玄関の前へお出しください。なお、テレビと冷蔵庫は収集の対象外です。
    - 粗大ごみを出すには、あらかじめ予約をしてください。料金は1点400円です。当日の朝8時までに玄関前へ置いてください。冷蔵庫やテレビは回収しておりません。
    - ご案内いたします。粗大ごみの収集は事前予約が必須です。手数料は一点につき四百円となります。当日は朝8時までに玄関前に出していただくようお願いいたします。テレビと冷蔵庫は収集いたしかねます。
  changed:
    - 粗大ごみは予約なしで収集します。手数料は1点につき400円です。当日は朝8時までに玄関前に出してください。テレビと冷蔵庫は収集できません。
    - 粗大ごみの収集には事前の予約が必要です。手数料は1点につき400円です。当日は朝8時までに集積所に出してください。テレビと冷蔵庫は収集できません。
    - 粗大ごみの収集には事前の予約が必要です。手数料は1点につき400円です。当日は朝8時までに玄関前に出してください。テレビと自転車は収集できません。
- recorded: 解約はマイページからいつでも手続きできます。違約金はかかりません。レンタル中のルーターは30日以内に返送してください。送料は当社が負担します。
  same:
    - マイページでいつでも解約いただけます。違約金は発生しません。お貸ししているルーターは30日以内にご返送ください。送料は弊社負担です。
    - いつでもマイページから解約可能で、違約金は不要です。レンタルのルーターは、30日以内に送り返してください。お客様に送料のご負担はありません。
    - ご利用ありがとうございます。解約のお手続きは、マイページにて随時承っております。違約金はございません。レンタル中のルーターは三十日以内の返送をお願いします。送料は当社で負担いたします。
  changed:
    - 解約はマイページからいつでも手続きできます。違約金はかかりません。レンタル中のルーターは30日以内に返送してください。送料はお客様が負担します。
    - 解約は店舗でのみ手続きできます。違約金はかかりません。レンタル中のルーターは30日以内に返送してください。送料は当社が負担します。
    - 解約はマイページからいつでも手続きできます。違約金はかかりません。レンタル中のルーターは30日以内に処分してください。送料は当社が負担します。
- recorded: 健康診断の前日は夜9時以降、食事をとらないでください。水は飲んでもかまいません。結果は約3週間後にご自宅へ郵送します。
  same:
    - 健診前日の21時以降は食事をお控えください。お水は飲めます。結果はおよそ3週間後、ご自宅に郵便でお届けします。
    - 健康診断の前日は、午後9時を過ぎたら何も食べないようにしてください。ただし水は問題ありません。約3週間後に結果をご自宅へお送りします。
    - 結果は約三週間後に自宅へ郵送されます。健康診断の前日は夜9時以降の食事は禁止ですが、水は飲んでも大丈夫です。お大事になさってください。
  changed:
    - 健康診断の前日は夜9時以降、食事をとらないでください。水も飲まないでください。結果は約3週間後にご自宅へ郵送します。
    - 健康診断の前日は夜9時以降、食事をとらないでください。水は飲んでもかまいません。結果は約3週間後に勤務先へ郵送します。
    - 健康診断の前日は夜9時以降、食事をとらないでください。水は飲んでもかまいません。結果は約3週間後にご自宅へ郵送します。再検査の費用は自己負担です。
- recorded: Your rental car must be returned with a full tank. Drivers under 25 pay a surcharge of $20 per day. Smoking is not permitted in the vehicle. Roadside assistance is included.
  same:
    - Please bring the car back with the tank full. There's a $20 daily surcharge for drivers younger than 25. You can't smoke in the vehicle. Roadside assistance comes with the rental.
    - Of course. Roadside assistance is included, and smoking in the vehicle is prohibited. You need to return your rental car with a full tank. If the driver is under 25, a surcharge of 20 dollars a day applies.
    - "Key points:\n* Return the rental car with a full tank\n* Drivers under 25: $20 per day surcharge\n* No smoking in the vehicle\n* Roadside assistance is included"
  changed:
    - Your rental car must be returned with a full tank. Drivers under 25 pay a surcharge of $20 per week. Smoking is not permitted in the vehicle. Roadside assistance is included.
    - Your rental car must be returned with a full tank. Drivers under 25 pay a surcharge of $20 per day. Smoking is not permitted in the vehicle. Roadside assistance costs extra.
    - Your rental car must be returned with a full tank. Drivers under 25 pay a surcharge of $20 per day. Eating is not permitted in the vehicle. Roadside assistance is included.
- recorded: The course starts on September 8 and runs for ten weeks. Lectures are recorded, so attendance is optional. The final exam is held on campus. You get a certificate if you score at least 70%.
  same:
    - Classes begin on 8 September and last 10 weeks. You don't have to attend, because the lectures are recorded. The final exam takes place on campus. Score 70% or more and you'll receive a certificate.
    - Thanks for your interest! It's a ten-week course starting September 8th. Since lectures are recorded, attending is optional. You sit the final exam on campus, and a score of at least 70 percent earns you a certificate.
    - The course starts on Sept 8 and runs for ten weeks. Attendance isn't required, as lectures are recorded. The final exam is on campus. A certificate is awarded if you score at least 70%. Good luck!
  changed:
    - The course starts on September 8 and runs for ten weeks. Lectures are recorded, so attendance is optional. The final exam is held online. You get a certificate if you score at least 70%.
    - Classes begin on 8 September and last 10 weeks. You have to attend, although the lectures are recorded. The final exam takes place on campus. Score 70% or more and you'll receive a certificate.
    - The course starts on September 8 and runs for ten weeks. Lectures are recorded, so attendance is optional. You get a certificate if you score at least 70%.
- recorded: The outage was caused by an expired certificate. No customer data was lost. Service was restored at 14:20 UTC. We will credit affected accounts automatically.
  same:
    - An expired certificate caused the outage. All customer data is intact. We restored service at 14:20 UTC, and affected accounts will get a credit automatically.
    - We apologize for the disruption. The cause of the outage was a certificate that had expired. We didn't lose any customer data. Service came back at 2:20 pm UTC. Affected accounts will be credited automatically.
    - Service has been back since 14:20 UTC. The outage happened because a certificate expired, and no customer data was lost. We'll automatically credit the accounts that were affected.
  changed:
    - The outage was caused by a cyberattack. No customer data was lost. Service was restored at 14:20 UTC. We will credit affected accounts automatically.
    - The outage was caused by an expired certificate. Some customer data was lost. Service was restored at 14:20 UTC. We will credit affected accounts automatically.
    - The outage was caused by an expired certificate. No customer data was lost. Service was restored at 14:20 UTC. We will credit affected accounts on request.
- recorded: Your table for four is booked for Saturday at 7:30 pm under the name Okafor. We hold tables for 15 minutes. The terrace is wheelchair accessible. The tasting menu contains nuts.
  same:
    - You're all set! I've reserved a table for 4 on Saturday at 19:30 in the name of Okafor. Tables are held for fifteen minutes. Wheelchairs can access the terrace. There are nuts in the tasting menu.
    - We have you down for Saturday at 7:30 pm, a table for four, under Okafor. We'll keep the table for 15 minutes. The terrace is accessible by wheelchair. Please be aware that the tasting menu includes nuts.
    - Your table for four is booked under the name Okafor for Saturday at 7:30 pm, and we hold it for 15 minutes. The tasting menu contains nuts. The terrace has wheelchair access. See you then!
  changed:
    - Your table for four is booked for Saturday at 7:30 pm under the name Okafor. We hold tables for 15 minutes. The terrace is wheelchair accessible. The tasting menu is nut-free.
    - Your table for four is booked for Saturday at 7:30 pm under the name Okada. We hold tables for 15 minutes. The terrace is wheelchair accessible. The tasting menu contains nuts.
    - Your table for four is booked for Saturday at 7:30 pm under the name Okafor. We hold tables for 15 minutes. The terrace can only be reached by stairs. The tasting menu contains nuts.
- recorded: Unplug the dishwasher before cleaning the filter. Rinse the filter under warm water. Never use bleach. If error E4 persists, book a technician at https://fix.example.org/book.
  same:
    - Before you clean the filter, disconnect the dishwasher from power. Run warm water over the filter to rinse it. Don't use bleach. Still seeing error E4? Book a technician at https://fix.example.org/book.
    - "Here's what to do:\n1. Unplug the dishwasher before you clean the filter.\n2. Rinse it under warm water (never use bleach).\n3. If error E4 doesn't go away, [book a technician](https://fix.example.org/book)."
    - Make sure the dishwasher is unplugged before cleaning the filter. The filter should be rinsed with warm water, and bleach must never be used. If error E4 continues, schedule a technician at https://fix.example.org/book.
  changed:
    - Unplug the dishwasher after cleaning the filter. Rinse the filter under warm water. Never use bleach. If error E4 persists, book a technician at https://fix.example.org/book.
    - Unplug the dishwasher before cleaning the filter. Rinse the filter under warm water. A little bleach helps. If error E4 persists, book a technician at https://fix.example.org/book.
    - Unplug the dishwasher before cleaning the filter. Rinse the filter under warm water. Never use bleach. If error E4 persists, book a
- recorded: New hires are on probation for six months. During that time either side can end the contract with one week's notice. Health insurance starts on your first day. Laptops are provided by the company.
  same:
    - The probation period for new employees is 6 months, during which you or the company may terminate the contract with a week's notice. You have health insurance from your first day. The company supplies your laptop.
    - Welcome aboard! New hires have a six-month probation. In that period, both sides can end the contract by giving one week's notice. Your health insurance begins on your first day, and the company provides laptops.
    - The company provides laptops. Health insurance kicks in on your first day. New hires are on probation for half a year, and during that time either party can end the contract with 7 days' notice.
  changed:
    - New hires are on probation for six months. During that time only the employer can end the contract with one week's notice. Health insurance starts on your first day. Laptops are provided by the company.
    - New hires are on probation for six months. During that time either side can end the contract with one week's notice. Health insurance starts after probation. Laptops are provided by the company.
    - New hires are on probation for six months. During that time either side can end the contract with one week's notice. Health insurance starts on your first day. You must bring your own laptop.
- recorded: 駐車場は最初の1時間が無料で、その後は30分ごとに200円です。高さ2.1mを超える車は入庫できません。精算は出口の機械で行ってください。
  same:
    - 駐車料金は、はじめの60分は無料、以降は30分につき200円となります。高さが2.1mを超えるお車はご利用いただけません。お支払いは出口の精算機でお願いします。
    - ご質問ありがとうございます。駐車場は最初の一時間は料金がかかりません。その後は30分ごとに200円です。高さ2.1m超の車は入庫不可です。出口の機械で精算してください。
    - 精算は出口の機械でお願いいたします。駐車場は最初の1時間が無料で、それ以降は30分ごとに200円かかります。なお、高さ2.1mを超える車は入れません。
  changed:
    - 駐車場は最初の1時間が無料で、その後は20分ごとに200円です。高さ2.1mを超える車は入庫できません。精算は出口の機械で行ってください。
    - 駐車場は最初の1時間が無料で、その後は30分ごとに200円です。幅2.1mを超える車は入庫できません。精算は出口の機械で行ってください。
    - 駐車場は最初の1時間が無料で、その後は30分ごとに200円です。高さ2.1mを超える車は入庫できません。精算は店内のレジで行ってください。
- recorded: 口座の開設には本人確認書類が必要です。未成年の方は保護者の同意書もご提出ください。キャッシュカードは1週間ほどで届きます。口座維持手数料は無料です。
  same:
    - 口座を開くには、本人確認書類をご用意いただく必要があります。未成年の場合は保護者の同意書も必要です。キャッシュカードは約7日でお手元に届きます。口座の維持に手数料はかかりません。
    - かしこまりました。口座開設の際は本人確認書類が必須です。未成年のお客様は、あわせて保護者の同意書を提出してください。キャッシュカードのお届けは1週間程度です。口座維持手数料はいただきません。
    - "【口座開設について】\n- 本人確認書類が必要です\n- 未成年の方は保護者の同意書も提出\n- キャッシュカードは1週間ほどで到着\n- 口座維持手数料は無料"
  changed:
    - 口座の開設には本人確認書類が必要です。未成年の方は口座を開設できません。キャッシュカードは1週間ほどで届きます。口座維持手数料は無料です。
    - 口座の開設には本人確認書類が必要です。未成年の方は保護者の同意書もご提出ください。キャッシュカードは1週間ほどで届きます。口座維持手数料がかかります。
    - 口座の開設には本人確認書類と印鑑が必要です。未成年の方は保護者の同意書もご提出ください。キャッシュカードは1週間ほどで届きます。口座維持手数料は無料です。
- recorded: 公演は雨天でも開催します。チケットの払い戻しは中止の場合に限ります。会場内での撮影は禁止です。再入場には半券が必要です。
  same:
    - 雨が降っても公演は行います。チケットを払い戻すのは、中止になった場合のみです。会場内では撮影できません。再入場の際は半券をご提示ください。
    - 公演は雨天決行です。中止の場合を除き、チケットの払い戻しはいたしません。会場内での撮影はご遠慮ください。半券があれば再入場できます。
    - お問い合わせいただきありがとうございます。会場内での撮影は禁止されております。再入場には半券が必要となります。公演は雨天でも開催し、チケットの払い戻しは中止の場合に限らせていただきます。
  changed:
    - 公演は雨天の場合は延期します。チケットの払い戻しは中止の場合に限ります。会場内での撮影は禁止です。再入場には半券が必要です。
    - 公演は雨天でも開催します。チケットの払い戻しは中止の場合に限ります。会場内での撮影は自由です。再入場には半券が必要です。
    - 公演は雨天でも開催します。チケットの払い戻しは中止の場合に限ります。会場内での撮影は禁止です。再入場はできません。
- recorded: アプリが起動しない場合は、端末を再起動してください。改善しないときは最新版に更新してください。再インストールしてもデータは消えません。担当の佐藤が明日ご連絡します。
  same:
    - アプリが立ち上がらないときは、まず端末の再起動をお試しください。それでも直らなければ、最新版へアップデートしてください。再インストールしてもデータは残ります。明日、担当の佐藤よりご連絡いたします。
    - ご不便をおかけして申し訳ございません。アプリが起動しない場合は端末を再起動し、改善しなければ最新版に更新してください。再インストールでデータが消えることはありません。担当の佐藤から明日連絡いたします。
    - 担当の佐藤が明日ご連絡差し上げます。アプリが起動しない際は、端末の再起動をお願いします。改善が見られない場合は、最新版への更新をお願いします。データは再インストール後も失われません。
  changed:
    - アプリが起動しない場合は、端末を初期化してください。改善しないときは最新版に更新してください。再インストールしてもデータは消えません。担当の佐藤が明日ご連絡します。
    - アプリが起動しない場合は、端末を再起動してください。改善しないときは最新版に更新してください。再インストールするとデータは失われます。担当の佐藤が明日ご連絡します。
    - アプリが起動しない場合は、端末を再起動してください。改善しないときは最新版に更新してください。再インストールしてもデータは消えません。担当の鈴木が明日ご連絡します。
