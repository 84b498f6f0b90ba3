"""Which columns name a social account."""

import pytest

from vnfake.text.accounts import names_account


@pytest.mark.parametrize(
    "column",
    ["user_name", "userId", "screen_name", "page-url", "Tài khoản", "author_id", "phone_number"],
)
def test_account_columns(column):
    assert names_account(column)


@pytest.mark.parametrize(
    "column", ["num_like_post", "user_followers_count", "description", "views", "sender_type"]
)
def test_other_columns(column):
    assert not names_account(column)
