"""The report's main interactions in Firefox."""

import shutil

import pytest
from reports import result_of

webdriver = pytest.importorskip("selenium.webdriver")
waiting = pytest.importorskip("selenium.webdriver.support.wait")
# Selenium leaves the driver's answer to its shutdown request open.
pytestmark = pytest.mark.filterwarnings("ignore:Implicitly cleaning up <HTTPError 405:ResourceWarning")


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, kind, folder):
        result_of(kind).write(folder)
        self.driver.get((folder / "report.html").as_uri())
        self.find("body[data-drawn]")

    def wait_until(self, condition):
        return waiting.WebDriverWait(self.driver, 30).until(lambda _: condition())

    def find(self, selector):
        return self.wait_until(lambda: self.driver.find_element("css selector", selector))

    def text(self, selector):
        return self.find(selector).get_property("textContent")


@pytest.fixture(scope="module")
def page():
    firefox, geckodriver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not firefox or not geckodriver:
        pytest.skip("no Firefox with geckodriver")
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.binary_location = firefox
    with webdriver.Firefox(options, webdriver.FirefoxService(geckodriver)) as driver:
        driver.set_window_size(1366, 768)
        yield Page(driver)


def test_a_searched_gene_leads_to_its_place(page, tmp_path):
    page.open("two groups", tmp_path)
    page.find("[data-number='1'] input").send_keys("hoxd")
    page.find("[data-number='1'] tbody td").click()
    assert page.driver.current_url.endswith("#at=chr1:3000000-3090000")
    assert page.wait_until(lambda: "HOXD13" in page.text("#figure-locus"))
    page.find("#locus [name=place]").clear()
    page.find("#locus [name=place]").send_keys("SOX2", webdriver.Keys.ENTER)
    assert page.wait_until(lambda: "chr2 (Mb)" in page.text("#figure-locus"))


def test_a_sample_is_found(page, tmp_path):
    page.open("300 samples", tmp_path)
    page.find("#finder input").send_keys("y_217")
    assert "library_216" in page.text("#finder tbody tr")
    assert page.wait_until(lambda: "library_217" in page.text("#figure-map"))


def test_the_slider_moves_the_page_and_agrees_with_its_number_after_a_reload(page, tmp_path):
    page.open("states", tmp_path)
    heatmap = page.find("#figure-score").get_property("innerHTML")
    page.find("#weights input").send_keys(webdriver.Keys.HOME)
    assert page.wait_until(lambda: page.find("#figure-score").get_property("innerHTML") != heatmap)
    assert "(weights 0, " in page.text(".methods")
    page.driver.refresh()
    page.find("body[data-drawn]")
    handle = float(page.find("#weights input").get_property("value"))
    assert float(page.text("#weights output")) == pytest.approx(handle, abs=0.005)


def test_the_address_keeps_its_place_through_the_menu_and_a_reload(page, tmp_path):
    page.open("states", tmp_path)
    page.find("#locus [name=place]").clear()
    page.find("#locus [name=place]").send_keys("chr11:77-78", webdriver.Keys.ENTER)
    assert page.wait_until(lambda: "chr11:77,000,000-78,000,000" in page.text("#figure-locus"))
    page.find("nav a:last-child").click()
    page.driver.refresh()
    assert page.wait_until(lambda: "chr11:77,000,000-78,000,000" in page.text("#figure-locus"))
