import pytest


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("it's Ann.Lee+40@Example.com.", {"email": "Ann.Lee+40@example.com"}),
        ("邮箱是ann＠example.com谢谢", {"email": "ann@example.com"}),
        ("ann@example", {"email": ("invalid", "bad_email")}),
        ("call (415) 555-2671", {"phone": "4155552671"}),
        ("+44 20 7946 0958", {"phone": "+442079460958"}),
        ("手机138 0013 8000", {"phone": "13800138000"}),
        ("my phone is 12345", {"phone": ("invalid", "bad_phone")}),
        ("order 4155552671", {}),
    ],
)
def test_contacts_are_read_and_are_no_amount(read, text, found):
    assert read(text, "email phone amount") == found
