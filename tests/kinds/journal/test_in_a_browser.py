import pytest

from tests.site.conftest import browser  # noqa: F401

SPEC = """# Booking

Nothing new here. <script>alert(1)</script> ![Logo](https://example.com/logo.png)

| Id | Plan | Price | Calendars | Notifications | Administrators | Integrations | Availability |
|---|---|---|---|---|---|---|---|
| C-1 | Basic | 5 euros | One | Electronic | Unlimited | Accounting | Everywhere |
| C-2 | Team | 20 euros | Five | Electronic | Unlimited | Accounting | Everywhere |
"""
FITS = "document.documentElement.scrollWidth <= innerWidth"


@pytest.mark.slow
def test_the_package_wide_on_a_phone_and_printed(diary, browser):  # noqa: F811
    diary.clone.write("spec.md", SPEC)
    diary.package()
    diary.clone.replace("spec.md", "20 euros", "~~20~~ 25 euros")
    diary.add(
        ("2026-01-01", "C-2", "comment", {"now": "Is that with tax, or is tax added to it later? " * 3})
    )
    address = (diary.clone.path / diary.json("package", "spec.md")["html"]).as_uri()
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    assert requests == [address] and not page.locator("script, img").count()
    row = page.get_by_role("row").filter(has_text="Team")
    assert row.get_by_role("cell").all_inner_texts()[:4] == ["Changed", "C-2", "Team", "20 25 euros"]
    assert row.locator("s").evaluate("one => getComputedStyle(one).textDecorationLine") == "line-through"
    assert "~~" not in page.inner_text("main") and "|" not in page.inner_text("main")
    page.get_by_role("link", name="C-2").click()
    assert "Team" in page.inner_text(":target")

    page.set_viewport_size({"width": 360, "height": 700})
    comment = page.locator("aside").bounding_box()
    assert page.evaluate(FITS) and comment["x"] + comment["width"] <= 360
    page.get_by_label("Hide what has no mark").check()
    assert [word in page.inner_text("main") for word in ("Team", "Price", "Basic", "Nothing new")] == [
        1,
        1,
        0,
        0,
    ]

    # Paper cannot scroll, and would not say that a filter was on.
    page.set_viewport_size({"width": 680, "height": 900})
    page.emulate_media(media="print")
    assert page.evaluate(FITS) and "Basic" in page.inner_text("main")
