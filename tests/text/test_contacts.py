"""Masking phone numbers and e-mail addresses. All numbers here are invented."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vnfake.text.contacts import mask_contacts


@pytest.mark.parametrize(
    "number",
    [
        *("0912345678", "0912.345.678", "091 234 5678", "0912-345-678", "09.12.34.56.78"),
        *("+84912345678", "+84 912 345 678", "(+84) 912 345 678", "84912345678", "+84 0912345678"),
        *("01234567890", "(024) 3826 1234", "028.3826.1234", "08 3826 1234", "0912_345_678"),
        *("O912345678", "09O2 345 678", "０９１２３４５６７８", "1900 1234", "1800.123456"),
        *("0912,345,678", "0912/345/678", "𝟎𝟗𝟏𝟐𝟑𝟒𝟓𝟔𝟕𝟖", "\ufe0f\u20e3".join("0912345678")),
        *("+1 202 555 0143", "(202) 555-0143", "+4420 7946 0958", "00886912345678"),
    ],
)
@pytest.mark.parametrize("around", ["Gọi {} ngay", "{}", "LH:{}, 5 suất", "zalo.me/{}."])
def test_a_phone_number_is_masked_whole(number, around):
    assert mask_contacts(around.format(number)) == (around.format("[phone]"), 1)


@pytest.mark.parametrize(
    "address",
    [
        "lan@vi.du.vn",
        "lan @gmail. com",
        "lan(at)vidu.vn",
        "0912345678@vidu.vn",
        "lan.tran+1@Vidu.COM",
        "lan @ vidu . com",
    ],
)
def test_an_address_is_masked_whole(address):
    assert mask_contacts(f"Gửi về {address}. Cảm ơn") == ("Gửi về [email]. Cảm ơn", 1)


@pytest.mark.parametrize(
    "text",
    [
        *("1.000.000.000.000 đồng", "20.050.000.000.000", "84.500.000.000 đồng", "912345678"),
        *("09.02.2020 10:30", "09/02/2020 10:30", "từ 1900-1945", "năm 2019 2020 2021"),
        *("lúc 07h00 20.03.2020", "từ 01.05 - 30.06.2021", "1,050,000,000,000"),
        *("cảm ơn @lan.tran nhé", "mã 190012345678901", "cho 912 345 678 người", "0,5 triệu"),
    ],
)
def test_other_numbers_stay(text):
    assert mask_contacts(text) == (text, 0)


@given(
    st.from_regex(r"0[35789][0-9]{8}", fullmatch=True),
    st.sampled_from(["", " ", ".", "-"]),
    st.sampled_from([" - ", ",", ", ", " ", "/", " hoặc "]),
)
def test_numbers_in_a_row_are_each_masked(number, gap, between):
    typed = gap.join([number[:4], number[4:7], number[7:]])
    assert mask_contacts(f"sđt{typed}{between}{typed}") == (f"sđt[phone]{between}[phone]", 2)


def test_a_number_without_its_zero_is_known_by_the_word_before_it():
    assert mask_contacts("SĐT: 912345678, 912345678 người") == ("SĐT: [phone], 912345678 người", 1)
