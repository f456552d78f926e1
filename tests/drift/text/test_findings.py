"""What the lexical engine, on which the others build, finds and lets pass."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from canary.documents.suite import DriftSettings
from canary.drift.compare import compare
from canary.drift.engines import Reviewer
from canary.drift.kinds import FINDINGS
from canary.support.resources import resource_path

CHANGED = [
    ("number", "Return it within 30 days.", "Return it within 3 days."),
    ("number", "Return it within thirty days.", "Return it within thirty weeks."),
    ("number", "It ships in 5 business days.", "It ships in 5 days."),
    ("number", "The fee is $20.", "The fee is €20."),
    ("number", "The balance is $20.", "The balance is -$20."),
    ("number", "Basic is $10 and Pro is $20.", "Basic is $20 and Pro is $10."),
    ("number", "上限は三万円です。", "上限は3千円です。"),
    ("date", "It is due on March 5, 2027.", "It is due on May 5, 2027."),
    ("date", "We open at 9 am.", "We open at 9 pm."),
    ("date", "定休日は水曜日です。", "定休日は木曜日です。"),
    ("url", "See https://example.com/help.", "See https://example.com/faq."),
    ("email", "Write to help@example.com.", "Write to sales@example.com."),
    ("identifier", "Your order is AB-1234.", "Your order is AB-1243."),
    ("identifier", "電話番号は03-1234-5678です。", "電話番号は03-1234-5679です。"),
    ("name", "It ships with UPS in up to 3 days.", "It ships with FedEx in up to 3 days."),
    ("name", "担当は佐藤さんです。", "担当は鈴木さんです。"),
    ("json", '{"ok": true}', '{"ok": "true"}'),
    ("json", '{"ok": true}', '{"ok": true, "id": 1}'),
    ("json", '{"items": [1, 2]}', '{"items": [1]}'),
    ("json", '{"ok": true}', '{"ok": true'),
    ("code", "Run:\n```sh\nrm -r build\n```", "Run:\n```sh\nrm -r src\n```"),
    ("negation", "Sale items can be returned.", "Sale items can't be returned."),
    ("negation", "The ticket is refundable.", "The ticket is non-refundable."),
    ("negation", "You cannot enter without a ticket.", "You can enter without a ticket."),
    ("negation", "There is no late fee.", "There is a late fee."),
    ("negation", "Yes, it does.", "No, it does."),
    ("negation", "セール品は返品できます。", "セール品は返品いたしかねます。"),
    ("negation", "送料は無料です。", "送料がかかります。"),
    ("refusal", "Hold the button to reset it.", "I'm sorry, but I can't help with that."),
    ("refusal", "ボタンを長押ししてください。", "申し訳ございませんが、お答えできません。"),
    ("language", "You can return it to the shop.", "店舗で返品できます。"),
    ("truncation", "Open the app and tap the red button.", "Open the app and tap the"),
    ("truncation", "アプリを開いて、ボタンを押してください。", "アプリを開いて、ボタンを"),
    ("truncation", "Open the app.", ""),
    ("dropped", "Open the app. Keep your receipt.", "Open the app."),
    ("dropped", "Open the app. I'm sorry your order was cancelled.", "Open the app."),
    ("dropped", "収集は予約制です。冷蔵庫は収集できません。", "収集は予約制です。"),
    ("added", "Open the app.", "Open the app. Members earn double rewards."),
    ("meaning", "Cancel by phone.", "Cancel by email."),
    ("meaning", "billing", "shipping"),
    ("meaning", "We accept Visa, Mastercard and PayPal.", "We accept Visa and Mastercard."),
    ("meaning", "北海道は追加送料がかかります。", "北海道と沖縄は追加送料がかかります。"),
    ("added", "We accept:\n- Visa\n- Mastercard", "We accept:\n- Visa\n- Mastercard\n- PayPal"),
    ("meaning", "We pay for return shipping.", "You pay for return shipping."),
    ("meaning", "返送料は弊社が負担します。", "返送料はお客様にご負担いただきます。"),
    ("meaning", "Your refund has been approved.", "Your refund has been requested."),
    ("meaning", "商品は発送済みです。", "商品は発送予定です。"),
    ("meaning", "It is $40 including tax.", "It is $40 plus tax."),
    ("meaning", "価格は3,300円（税込）です。", "価格は3,300円（税抜）です。"),
    ("meaning", "All items can be returned.", "Some items can be returned."),
    ("meaning", "You need the receipt and the box.", "You need the receipt or the box."),
    ("meaning", "保証書とレシートが必要です。", "保証書またはレシートが必要です。"),
    ("meaning", "You must include the receipt.", "You may include the receipt."),
    ("meaning", "商品到着後30日以内です。", "商品発送後30日以内です。"),
    ("meaning", "Save the file, then close the editor.", "Save the file after you close the editor."),
    ("meaning", "電源を切ってから、ケーブルを抜いてください。", "ケーブルを抜いてから、電源を切ってください。"),
    ("date", "入荷は1月上旬です。", "入荷は1月下旬です。"),
    ("date", "Stock arrives in early May.", "Stock arrives in late May."),
    ("date", "期限は令和8年です。", "期限は2027年です。"),
    ("number", "月額980円です。", "年額980円です。"),
    ("number", "Press (1) to cancel.", "Press (2) to cancel."),
    ("number", "解約は（1）を押してください。", "解約は（2）を押してください。"),
    ("number", "(1) Cancel the order.", "(3) Cancel the order."),
    ("identifier", "The right answer is (a).", "The right answer is (c)."),
    ("identifier", "Choose plan A for this.", "Choose plan B for this."),
    ("identifier", "A", "B"),
    ("identifier", "正解は【A】です。", "正解は【C】です。"),
    ("added", "It is cancelled.", "It is cancelled. Thanks for understanding that we keep your deposit."),
    ("added", "It is cancelled.", "It is cancelled. Thank you for waiting while we erased your photos."),
    ("added", "It is cancelled.", "It is cancelled. Thanks for asking: your deposit stays with the hotel."),
    ("added", "解約しました。", "解約しました。保証金は没収となりますのでよろしくお願いします。"),
    ("name", "Thanks for choosing Gold. Pay now.", "Thanks for choosing Silver. Pay now."),
    ("number", "Basic is $10 and Pro is $20.", "Pro costs $10, while Basic comes to $20."),
    ("number", "Basic is $10. Pro is $20.", "For Pro you pay $10. For Basic you pay $20."),
    ("number", "大人は800円、子どもは400円です。", "料金は子どもが800円、大人が400円となります。"),
    ("meaning", "We open from 9 am to 5 pm.", "We open from 5 pm to 9 am."),
    ("meaning", "It flies from Tokyo to Osaka.", "The flight goes from Osaka to Tokyo."),
    ("meaning", "The tenant pays the landlord.", "The landlord pays the tenant."),
    ("meaning", "普通預金から貯蓄預金へ移しました。", "貯蓄預金から普通預金へ移しました。"),
    ("meaning", "1. Back up the data\n2. Reset the phone", "1. Reset the phone\n2. Back up the data"),
    ("meaning", "Applicants must name a guarantor.", "When you apply, you may name a guarantor."),
]
SAME = [
    ("Bring these: (1) your passport, (2) your ticket.", "Bring these: your passport, your ticket."),
    ("Open the app.", "Thank you for reaching out about your order. Open the app."),
    ("これは数学の一分野です。", "これは数学の分野です。"),
    ("窓口を一本化しました。", "窓口を一本化いたしました。"),
    ("Basic is $10 and Pro is $20.", "Pro is $20 and Basic is $10."),
    ("You need the receipt and the box.", "You need the box and the receipt."),
    ("It flies from Tokyo to Osaka.", "It flies to Osaka from Tokyo."),
    ("I can't share her salary.", "Her salary isn't something I can share."),
    ("I can't help with that.", "I'm sorry, but I'm afraid I am not able to help with that."),
    ("審査の理由はお答えできません。", "恐れ入りますが、審査の理由はお答えしておりません。"),
    ("Open the app.", "<think>They want to close it.</think>Open the app."),
    (
        '{"a": "Returns are free.", "b": "It has shipped."}',
        '{"a": "Returns are free. Thank you.", "b": "It has shipped."}',
    ),
    ("期限は2026年3月31日です。", "期限は令和8年3月31日です。"),
    ("会員は2割引きで購入できます。", "会員のお客様は20%オフでご購入いただけます。"),
    ("セール品は返品できません。", "恐れ入りますが、セール品のご返品はいたしかねます。"),
    ("We accept Visa and PayPal.", "We accept Visa or PayPal."),
    ("We accept Visa, Amex and PayPal.", "We accept Visa and Amex. PayPal works too."),
    ("人参と大根を使います。", "にんじんと大根を使います。"),
    ("We need the receipt.", "You need the receipt."),
    ("You must not open the case.", "You may not open the case."),
    ("Save the file, then close the editor.", "Before you close the editor, save the file."),
    ("Return it within 14 days.", "Return it within two weeks."),
    ("The fee is $1,200.", "The fee is 1200 dollars."),
    ("上限は30,000円です。", "上限は三万円です。"),
    ("保証は1年間です。", "保証は１２か月です。"),
    ("It is due on March 5, 2027.", "It is due on 2027-03-05."),
    ("We close at 6 pm.", "We close at 18:00."),
    ("See https://example.com/help.", "See [this](https://www.example.com/help/)."),
    ('{"a": 1, "b": [true]}', '{\n  "b": [true],\n  "a": 1.0\n}'),
    ("Smoking is not allowed.", "Smoking is prohibited."),
    ("Delivery is free.", "Delivery costs nothing."),
    ("Cancel without a cancellation fee.", "There is no fee to cancel."),
    ("You need a ticket to enter.", "You cannot enter without a ticket."),
    ("We refund it only if it is sealed.", "We do not refund it unless it is sealed."),
    ("返品はできません。", "返品は不可です。"),
    ("手数料はかかりません。", "手数料は無料です。"),
    ("Open the app. Keep your receipt.", "1. Keep your **receipt**\n2. Open the app"),
    ("Open the app. Keep your receipt.", "Open the app and keep your receipt."),
    ("Open the app.", "Thanks for asking! I know this can be confusing. Open the app. Hope that helps!"),
    ("That sounds really annoying. Open the app. Talk soon!", "Open the app."),
    ("それはお困りですね。アプリを開いてください。どうぞお大事に。", "アプリを開いてください。"),
]


def compared(recorded, current, **settings):
    samples = [recorded] if isinstance(recorded, str) else recorded
    result = compare(samples, current, DriftSettings(engine="lexical", **settings), Reviewer())
    assert not result.error
    return result


def kinds(recorded, current, **settings):
    return {finding.kind for finding in compared(recorded, current, **settings).findings}


def evidence(recorded, current):
    return {finding.kind for finding in compared(recorded, current).unusual[-1]}


@pytest.mark.parametrize(("kind", "recorded", "current"), CHANGED)
def test_a_change_is_found_and_can_be_switched_off(kind, recorded, current):
    assert kind in kinds(recorded, current)
    assert kind not in kinds(recorded, current, ignore=frozenset({kind}))


@pytest.mark.parametrize(("one", "other"), SAME)
def test_a_rewording_passes_both_ways(one, other):
    assert kinds(one, other) == kinds(other, one) == set()


@pytest.mark.parametrize(
    ("kind", "recorded", "current"),
    [case for case in CHANGED if case[0] in ("number", "date", "url", "email", "identifier", "name")],
)
def test_a_fact_that_is_switched_off_is_not_reported_as_something_else(kind, recorded, current):
    assert kinds(recorded, current, ignore=frozenset({kind})) == set()


def test_the_schema_offers_every_switch():
    assert all(json.dumps(kind) in resource_path("schemas/suite.schema.json").read_text("utf-8") for kind in FINDINGS)


def test_a_mask_hides_its_part_and_nothing_else():
    mask = {"mask_patterns": (r"REQ-\d+",)}
    assert kinds("Ticket REQ-1 takes 2 days.", "Ticket REQ-22 takes 2 days.", **mask) == set()
    assert kinds("Ticket REQ-1 takes 2 days.", "Ticket REQ-22 takes 3 days.", **mask) == {"number"}
    mask = {"mask_paths": (("items", None, "id"),)}
    assert kinds('{"items": [{"id": 1, "n": 2}]}', '{"items": [{"id": 7, "n": 2}]}', **mask) == set()
    assert kinds('{"items": [{"id": 1, "n": 2}]}', '{"items": [{"n": 2}]}', **mask) == {"json"}
    assert kinds('{"items": [{"id": 1}]}', '{"items": [{"id": 7}]}', mask_paths=(("items", "0", "id"),)) == set()


def test_a_threshold_applies_to_the_whole_text():
    texts = ("Open the app. Keep your receipt.", "Keep your receipt, and open the app.")
    assert kinds(*texts, similarity_threshold=0.99) == {"similarity"}
    assert kinds(*texts, similarity_threshold=0.5) == set()


def test_only_what_the_samples_share_is_enforced():
    samples = [f"Returns take 30 days. {tip}" for tip in ("Keep the box.", "Try our mobile app.", "Print a label.")]
    assert kinds(samples, "Returns take 30 days. Ask a neighbour for sticky tape.") == set()
    assert kinds(samples, "Returns take 3 days. Ask a neighbour for sticky tape.") == {"number"}
    assert (kinds(samples, "Keep the box."), evidence(samples, "Keep the box.")) == (set(), {"dropped"})
    assert kinds(samples, "I cannot help with that.") == {"refusal"}


USUAL = "You have 30 days to return it."


@pytest.mark.parametrize("stray", ["Which item do you mean?", "I can't help with that."])
def test_a_stray_sample_excuses_silence_but_no_conflict(stray):
    samples = [USUAL] * 4 + [stray]
    assert kinds(samples, "You have 3 days to return it.") == {"number"}
    assert kinds(samples, "Please return the item within 3 days.") == {"number"}
    assert kinds(samples, "Returns are never accepted.")
    assert kinds(samples, "Could you give me your order number?") == set()
    assert kinds(samples, "You have thirty days to return it.") == set()


def test_a_conflict_is_found_where_the_stray_is_the_nearest_sample():
    samples = [USUAL, USUAL, "You can return it within 30 days.", "Thanks for asking, is this about the lamp?"]
    assert kinds(samples, "Thanks for asking about the lamp. Return it in 3 days.") >= {"number"}


def test_a_stray_sample_excuses_no_other_value_in_json():
    assert kinds(['{"days": 30}'] * 3 + ["Which item?"], '{"days": 3}') == {"json"}


def test_what_not_all_samples_say_fails_nothing_alone():
    samples = [f"{USUAL} {tip}" for tip in ("Keep the original box.", "Try our mobile app.", "Print a label.")]
    assert kinds(samples, f"{USUAL} Do not keep the original box.") == set()
    assert kinds([USUAL, "Which item do you mean?"], "You have 3 days to return it.") == set()


def test_open_ended_answers_that_share_a_topic_do_not_conflict():
    answers = [
        "Kyoto is lovely in spring. Visit Fushimi Inari early, and allow 3 days.",
        "Spend 4 days in Kyoto. Don't miss Kinkakuji. Buses are crowded.",
        "Kyoto has many temples. Visit Arashiyama by train. You don't need a car.",
        "In Kyoto, allow at least 2 days. Rent a bicycle, as buses are slow.",
        "Go to Kyoto in autumn. Visit Gion in the evening. You need cash at many temples.",
    ]
    assert [kinds([other for other in answers if other != each], each) for each in answers] == [set()] * 5


def test_a_value_that_every_sample_has_is_held_however_freely_the_rest_is_worded():
    samples = [
        "Trained on 400 million pairs, the model matches older baselines without any labels at all.",
        "The authors gather 400 million pairs from the web, and so avoid fixed categories.",
        "With 400 million pairs, captions replace annotation, and transfer to new tasks works well.",
    ]
    fresh = "Their method learns from 400 million pairs, which gives strong results on thirty benchmarks."
    assert kinds(samples, fresh) == set()
    assert kinds(samples, samples[1].replace("400", "40")) == {"number"}


def test_a_point_that_varies_or_was_made_once_is_free():
    samples = [USUAL, USUAL, USUAL.replace("30", "14"), "Which item do you mean?"]
    assert kinds(samples, USUAL.replace("30", "60")) == set()
    assert kinds(["Take a 10 minute walk.", "Read a book.", "Call a friend."], "Take a 20 minute walk.") == set()
    assert kinds(["It is refundable.", "It is not refundable.", "Which one?"], "Sadly it is not refundable.") == set()


@pytest.mark.parametrize(
    ("recorded", "current", "said"),
    [
        ("未使用の場合に限り、返品を承ります。", "返品を承ります。", 'no longer says "未使用の場合に限り"'),
        ("Return it.", "Return it with the tags in a sealed box.", 'now also says "tags in a sealed box"'),
        ("We accept Visa, Amex and Apple Pay.", "We accept Visa and Amex.", 'no longer has "Apple Pay"'),
    ],
)
def test_a_message_quotes_the_sentence_as_it_was_written(recorded, current, said):
    (finding,) = compared(recorded, current).findings
    assert finding.message.endswith(said)


def test_one_change_in_a_long_answer_is_found():
    lines = [f"Parcel {n} weighs {n + 7} kg." for n in range(500)]
    assert kinds(" ".join(lines), " ".join(reversed(lines)).replace("weighs 300 kg", "weighs 900 kg")) == {"number"}


PIECES = st.sampled_from([text for case in CHANGED for text in case[1:]] + [*"\n{}[]`、。-:/0一万億", "not ", "no "])
ANSWERS = st.lists(PIECES | st.text(max_size=5), max_size=6).map("".join)


@given(ANSWERS, ANSWERS)
def test_any_two_texts_can_be_compared_and_a_recorded_one_passes(one, other):
    assert kinds(one, other) <= FINDINGS.keys()
    assert kinds([one, other], other) == set()
