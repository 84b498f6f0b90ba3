from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vnfake.lookup.differences import differences
from vnfake.lookup.edits import Edit, edits
from vnfake.text.quantities import quantities

SOURCE = (
    "Công ty Sao Diệp tạm ngừng cấp nước từ 22 giờ ngày 25-3 tại huyện Sương Khê, ảnh hưởng 1.200 "
    "hộ dân. Ông Lều Văn Khoát cho biết công ty không thu thêm phí và giá nước sẽ giảm trong năm "
    "2024. Ba tổ thợ đã thay 2,5 km ống với chi phí 15,87 tỷ đồng."
)


def differing(claim, passage=SOURCE, rest=""):
    return list(map(astuple, differences(claim, passage, passage + rest)))


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("Ngừng cấp nước từ 12 giờ ngày 25/3", ("number", "12 giờ", "22 giờ")),
        ("ngung cap nuoc tu 12h", ("number", "12h", "22 giờ")),
        ("Ngừng cấp nước từ 22h ngày 26 tháng 3", ("date", "26 tháng 3", "25-3")),
        ("Giá nước sẽ giảm trong năm 2025", ("date", "năm 2025", "năm 2024")),
        ("Việc này ảnh hưởng 12 nghìn hộ dân", ("number", "12 nghìn hộ", "1.200 hộ")),
        ("Họ đã thay 25 km ống", ("number", "25 km", "2,5 km")),
        ("Chi phí 15,87 triệu đồng", ("number", "15,87 triệu đồng", "15,87 tỷ đồng")),
        ("Bốn tổ thợ đã thay ống", ("number", "Bốn tổ", "Ba tổ")),
        ("Cấp nước lại cho 77 trường", ("number", "77 trường", "")),
        ("Ngừng cấp nước tại huyện Mộc Lãm", ("name", "Mộc Lãm", "Sương Khê")),
        ("ngay 25-3 tai huyen moc lam, anh huong 1200 ho", ("name", "moc lam", "Sương Khê")),
        (
            "Công ty thu thêm phí",
            ("negation", "Công ty thu thêm phí", "ty không thu thêm phí"),
        ),
        (
            "cty ko tam ngung cap nuoc",
            ("negation", "cty ko tam ngung cap", "Sao Diệp tạm ngừng cấp"),
        ),
        (
            "Giá nước sẽ tăng trong năm",
            ("negation", "nước sẽ tăng trong năm", "nước sẽ giảm trong năm"),
        ),
    ],
)
def test_a_change_is_shown(claim, expected):
    assert differing(claim) == [expected]


@pytest.mark.parametrize(
    "claim",
    [
        SOURCE,
        SOURCE.upper(),
        *(f"Ảnh hưởng {n} hộ dân" for n in ("1200", "1,2 nghìn", "1,200", "1.2k", "hơn 1,1 ngàn")),
        "Ảnh hưởng một nghìn hai trăm hộ dân",
        "Ngừng cấp nước từ 10h tối 25/03/2024",
        "Ngừng cấp nước trong tháng 3",
        "Chi phí gần 16 tỉ đồng",
        "Ông Khoát cho biết công ty chưa thu thêm phí",
        "Công ty Sao Diệp có tạm ngừng cấp nước không?",
        "Công ty không chỉ tạm ngừng cấp nước",
    ],
)
def test_another_way_to_say_it_is_no_difference(claim):
    assert differing(claim) == []


def test_what_the_rest_of_the_article_says_is_no_difference():
    claim = "Việc này ảnh hưởng 300 hộ dân"
    assert differing(claim) and not differing(claim, rest=" Đợt sau ảnh hưởng 300 hộ dân.")


@given(st.integers(1, 999_999), st.sampled_from([("nghìn", 3), ("triệu", 6), ("nghìn tỷ", 12)]))
def test_a_number_has_one_value_however_it_is_written(hundredths, scale):
    word, zeros = scale
    value = hundredths * 10 ** (zeros - 2)
    scaled = f"{hundredths // 100},{hundredths % 100:02} {word}"
    forms = [scaled, f"{value}", f"{value:,}", f"{value:,}".replace(",", ".")]
    values = [one.value for one in quantities(" đồng và ".join(forms))]
    assert values == pytest.approx([value] * 4, rel=1e-12)


@given(*[st.text("0123./-,: hkNam ngày tháng không tăng Hà Nội%\n", max_size=80)] * 2)
def test_any_text_is_the_same_as_itself_and_can_be_compared(one, other):
    assert not differing(one, one) and not edits(one, one)
    assert all(claim for _, claim, _ in differing(one, other))


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ("MN ko ban 1200 tấn!", None),
        ("Mọi người bán 1.200 tấn", ("Mọi người không bán 1.200", "Mọi người bán 1.200")),
        (
            "Mọi người không bàn 1.200 tấn",
            ("người không bán 1.200 tấn", "người không bàn 1.200 tấn"),
        ),
        ("Mọi người không bán 12,00 tấn", ("không bán 1.200 tấn", "không bán 12,00 tấn")),
    ],
)
def test_edits(changed, expected):
    assert edits("Mọi người không bán 1.200 tấn.", changed) == (
        [Edit(*expected)] if expected else []
    )
