"""Pasted cells and screenshots, the choice of an encoding, and the previews of documents and scans."""

from playwright.sync_api import expect

from tests.files.documents import hwpx, image

PASTE = """([text, bytes]) => {
  const data = new DataTransfer();
  if (text) data.setData("text/plain", text);
  if (bytes) data.items.add(new File([new Uint8Array(bytes)], "image.png", { type: "image/png" }));
  const event = new ClipboardEvent("paste", { bubbles: true, cancelable: true, clipboardData: data });
  return !document.getElementById("message").dispatchEvent(event);
}"""
CELLS = '질문\t답변\r\n배송\t"내일\n도착"\r\n환불\t\r\n'


def attach(page, name, data):
    page.locator("#attach").set_input_files(
        {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    )


def test_pasted_cells_become_a_sheet_or_stay_text(console):
    page = console.page
    expect(console.box).to_be_visible()
    for prose in ("one\ttwo", "if x:\n\ty\n\tz", "1.\tAsk\n2.\tWait", "a\tb\nand a sentence\nc\td"):
        assert not page.evaluate(PASTE, [prose, None])
    # A spreadsheet program puts a picture of the cells on the clipboard too.
    assert page.evaluate(PASTE, [CELLS, list(image())])
    page.get_by_role("button", name="Pasted cells.tsv 2 rows").click()
    expect(page.get_by_role("cell")).to_have_text(["배송", "내일 도착", "환불", ""])
    page.keyboard.press("Escape")
    console.box.fill("Look:")
    console.button("Keep as text").click()
    expect(console.box).to_have_value("Look:\n" + CELLS.replace("\r", ""))
    expect(page.locator(".chip")).to_have_count(0)


def test_a_screenshot_a_scan_and_a_document_are_previewed(console):
    page = console.page
    expect(console.box).to_be_visible()
    assert page.evaluate(PASTE, [None, list(image((400, 200)))])
    expect(page.locator(".thumbnail")).to_have_js_property("naturalWidth", 128)
    attach(page, "scan.pdf", image((200, 300), "PDF"))
    page.locator("button.chip-face", has_text="scan.pdf").click()
    expect(page.get_by_role("img", name="scan.pdf")).to_have_js_property("naturalHeight", 1568)
    page.keyboard.press("Escape")
    attach(page, "policy.hwpx", hwpx())
    expect(page.locator("button.chip-face")).to_have_count(3)
    page.locator("button.chip-face").last.click()
    page.get_by_role("dialog").get_by_text("Table 1").click()
    expect(page.get_by_role("cell")).to_have_text(["기본", "서울", "3000", "기본", "제주", "6000"])


def test_another_encoding_replaces_the_attachment(console, model):
    page = console.page
    attach(page, "greek.csv", "name,note\nMug,Καλημέρα\n".encode("cp1253"))
    page.get_by_role("button", name="greek.csv 1 row").click()
    expect(page.get_by_text("choose another encoding")).to_be_visible()
    page.get_by_role("combobox", name="Encoding").select_option("utf_8")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("line 2 cannot be read")
    page.get_by_role("combobox", name="Encoding").select_option("cp1253")
    expect(page.get_by_role("cell")).to_have_text(["Mug", "Καλημέρα"])
    assert console.axe() == []
    page.keyboard.press("Escape")
    console.send("Read this")
    expect(page.locator(".prose")).to_have_text("OK")
    [file] = console.api.ok("GET", f"/v1/chats/{page.url.partition('chat=')[2]}/files")["items"]
    assert file["encoding"] == "cp1253"
