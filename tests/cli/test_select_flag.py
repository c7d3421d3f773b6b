"""`--select` gives a terminal job several channels."""

import json
import secrets


def test_an_import_goes_to_the_selected_channels_or_nowhere(job, box, tmp_path):
    title, sheet = secrets.token_hex(4), tmp_path / "rules.csv"
    sheet.write_text(f"Channel,title,instruction\n1004,{title},Four\n1005,{title},Five\n")

    def written():
        rules = (rule for channel in ("1004", "1005") for rule in box.records(channel, "rules"))
        return [rule["instruction"] for rule in rules if rule["title"] == title]

    for wanted, code in (("1005-1004", "bad_range"), (" ", "no_channels")):
        refused = job("import", sheet, "--select", wanted, "--yes", "--json")
        assert (refused.returncode, json.loads(refused.stdout)["error"]["code"], written()) == (2, code, [])
    done = job("import", sheet, "--select", "1004-1005", "--resource", "rules", "--yes", "--json")
    assert [part["status"] for part in json.loads(done.stdout)["parts"]] == ["applied", "applied"]
    assert (done.returncode, written()) == (0, ["Four", "Five"])
