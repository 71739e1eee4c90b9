"""The page, in a real browser. It is one test, so that the browser starts once."""

import shutil

from report_support import AWKWARD_SHOWN, Profile, awkward_profile, loop, web_server
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By


def start_browser():
    options = webdriver.ChromeOptions()
    # Chromium's sandbox refuses to run as root.
    for option in ("--headless", "--no-sandbox", "--disable-dev-shm-usage"):
        options.add_argument(option)
    options.add_argument("--window-size=1400,900")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


def find(browser, selector):
    return browser.find_elements(By.CSS_SELECTOR, selector)


def texts(browser, selector):
    return [each.get_property("textContent").strip() for each in find(browser, selector)]


def show(browser, report, profile):
    report.html(profile)
    browser.get(report.page.as_uri())
    assert browser.get_log("browser") == []
    assert find(browser, "[src], [href], img, b:not(.sequence b)") == []
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")


def check_the_hot_part_is_drawn(browser):
    assert texts(browser, "#next pre") == ["ferry run -- server"]
    assert len(find(browser, ".node")) == 4
    assert sorted(texts(browser, ".edge text")) == ["1,000", "1,000", "100", "100", "900"]
    assert "Left out: 200 of 204 nodes" in texts(browser, "#drawing p")[0]
    assert "/src/out.cpp:12" in texts(browser, "#n0 title")[0]
    assert find(browser, "#n0 text")[0].rect["height"] >= 11


def check_sequences_and_graph_are_linked(browser):
    find(browser, "#s0 button")[0].click()
    assert [each.get_attribute("id") for each in find(browser, ".node:not(.chosen)")] == ["n3"]
    assert float(find(browser, "#n3")[0].value_of_css_property("opacity")) < 0.5
    find(browser, "#n3")[0].click()
    assert [each.get_attribute("id") for each in find(browser, ".sequence.chosen")] == ["s1"]
    find(browser, "#s1 button")[0].click()
    assert find(browser, ".chosen") == []


def check_both_schemes_have_contrast(browser):
    def brightness(selector):
        colour = find(browser, selector)[0].value_of_css_property("fill")
        return sum(map(int, colour.strip("rgb()").split(",")))

    for scheme, sign in (("light", 1), ("dark", -1)):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        assert sign * (brightness("#n0 path") - brightness("#n0 text")) > 400


def check_names_stay_text(browser):
    assert len(find(browser, "script")) == 1
    assert any(AWKWARD_SHOWN in text for text in texts(browser, "dd"))
    assert AWKWARD_SHOWN in texts(browser, "#n0 title")[0]
    assert '"\\N&lt;<b>\\' in texts(browser, "#n1 text")


def check_unconnected_loops_are_drawn_apart(browser, report):
    profile = Profile()
    for calls in (300, 200, 100):
        profile.thread(loop([profile.node("read"), profile.node("write")], calls))
    show(browser, report, profile)
    assert len(find(browser, "svg")) == 3
    assert texts(browser, ".edge text") == ["300", "300", "200", "200", "100", "100"]


def test_page(report):
    with start_browser() as browser:
        show(browser, report, web_server())
        check_the_hot_part_is_drawn(browser)
        check_sequences_and_graph_are_linked(browser)
        check_both_schemes_have_contrast(browser)
        show(browser, report, awkward_profile())
        check_names_stay_text(browser)
        check_unconnected_loops_are_drawn_apart(browser, report)
