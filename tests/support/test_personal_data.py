import pytest

from canary.support.personal_data import KINDS, personal_spans


def find_personal(kind, text):
    spans = sorted(personal_spans(kind, text), key=lambda span: (span[0], -span[1]))
    return text[slice(*spans[0])] if spans else None


FOUND = [
    ("card number", "カード番号は{}です", "4242424242424242"),
    ("card number", "カードは{}です", "４２４２－４２４２－４２４２－４２４２"),
    ("card number", "番号{}で", "4242ー4242ー4242ー4242"),
    ("card number", "It is {} 12/26.", "4242 4242 4242 4242"),
    ("card number", "In 2024 {}.", "5555 5555 5555 4444"),
    ("card number", "Amex **{}**", "3782 822463 10005"),
    ("card number", '{{"text": "card:\\n{}"}}', "3530111333300000"),
    ("email address", "メールは{}です", "ann.lee+shop@mail.example.co.jp"),
    ("email address", "宛先：{}。", "ａｎｎ＠ｅｘａｍｐｌｅ．ｃｏｍ"),
    ("email address", "Write to '{}'.", "ann@example.com"),
    ("email address", '"to:\\n{}"', "ann@example.com"),
    ("phone number", "こちらは{}です", "090-1234-5678"),
    ("phone number", "{}まで", "０３（１２３４）５６７８"),
    ("phone number", "{}です", "09012345678"),
    ("phone number", "{}へ", "0120-123-456"),
    ("phone number", "It is {}.", "(415) 555-2671"),
    ("phone number", "It is {} 24 hours a day", "555-123-4567"),
    ("phone number", "Ann ({})", "212-736-5000"),
    ("phone number", "Try {}", "+44 20 7946 0958"),
    ("phone number", "Try {}", "020 7946 0958"),
    ("phone number", "Try {}", "+819012345678"),
    ("phone number", '{{"phone_number": "{}"}}', "2127365000"),
    ("my number", "マイナンバーは{}です", "1234 5678 9018"),
    ("my number", "{}", "１２３４５６７８９０１８"),
    ("iban", "Pay {} by Friday", "DE89 3704 0044 0532 0130 00"),
    ("iban", "口座は{}です", "GB82WEST12345698765432"),
    ("secret", "キーは{}です", "ghp_" + "a1B2" * 9),
    ("personal data", "{} or 090-1234-5678", "ann@example.com"),
]


@pytest.mark.parametrize(("kind", "around", "data"), FOUND)
def test_it_is_found_as_it_is_written(kind, around, data):
    text = around.format(data)
    assert find_personal(kind, text) == data
    assert find_personal("personal data", text) == (None if kind == "secret" else data)


@pytest.mark.parametrize(
    "text",
    [
        "Order 4242424242424241 has shipped.",
        "1234 5678 9012",
        "DE89 3704 0044 0532 0130 01",
        "score 0.4242424242424242, hash ab4242424242424242cd",
        "at 1718000000000 or 1718000000000002, on 20260301120000",
        "+2024-05-15 10:00:00+09:00, 03-04-2026 10:30, 192.168.100.200",
        '{"item_ids": ["6086499569", "2127365000"], "price": 2127365000.5}',
        "Order #W2378156, flight HAT136, $1,234,567,890, credit_card_4421486",
        "注文番号は123456789018です。〒100-0001",
        "Order number: 212-736-5000, order 112-1234567-1234567",
        "550e8400-e29b-41d4-a716-123456789018",
        "git@github.com:a/b.git logo@2x.png react@18.2.0 +@pytest.mark.slow \\n@app.route",
        "ISBN 978-4-06-519981-7, 100 200 300 400",
        "The card ending in 4242, **** **** **** 4242",
    ],
)
def test_other_numbers_and_names_are_left_alone(text):
    assert [found for kind in KINDS if (found := find_personal(kind, text))] == []


@pytest.mark.parametrize("text", ['"Headphones": "6992792935"', "iPhone: 1801728040", "Call about order 4155550123"])
def test_the_id_of_a_product_or_order_is_no_phone_number(text):
    assert find_personal("phone number", text) is None
