"""What `surefoot articles` reads from each kind of file: all that a reader sees, and no more."""

import json
import random
import re
import sys
from zipfile import ZipFile

import pytest
from click.testing import CliRunner

from surefoot.cli import main


@pytest.fixture
def read(tmp_path):
    def read(files, *arguments):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        options = ["--full", "--link", "https://x.example/{slug}"]
        return CliRunner().invoke(main, ["articles", str(tmp_path), *arguments, *options]).output

    return read


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("$9<sup>99</sup>, $5<sup>1</sup>, 4 m<sup>2</sup>", "$9.99, $5^1, 4 m²"),
        ("$5<sup><a href='#n'>12</a></sup> on the 1<sup>st</sup>", "$5[12] on the 1st"),
        ("In <del>6</del><ins>2</ins> days<s>SECRET</s>", "In 2 days"),
        ("<ol start=3><li>Sign<li value=7>Pay<ul><li>Cash</ul></ol>", "3. Sign\n7. Pay\n   - Cash"),
        ("<table><tr><th data-hidden>Note<th>Fee<tr><td>SECRET<td>$4</table>", "Fee: $4"),
        ("1<sup>1</sup>/<sub>2</sub> kg, $9<span class=cents>99</span>", "1 1/2 kg, $9.99"),
        (
            "<div class=faq-question>Pets?</div><div hidden>Dogs.</div><div hidden>SECRET</div>",
            "Fees: Pets?\nDogs.",
        ),
        ("<div class=accordion-collapse>Seen</div><div hidden>SECRET</div>", "Seen"),
        ("<pre>if a:\n    b &lt; 1</pre>", "if a:\n    b < 1"),
        (
            "<a href='tel:+4420'>Call</a> <a href='/fees'>us</a>",
            "(+4420) us (https://x.example/fees)",
        ),
        (
            "<table><tr><th>Plan<th>Fee<tr><td>Mini<td rowspan=2>$4<tr><td>Maxi</table>",
            "Plan: Mini | Fee: $4\nPlan: Maxi | Fee: $4",
        ),
        ("<details><summary>Pets?</summary>Dogs stay.</details>Bye.", "Pets?\nDogs stay.\nhttps"),
        (
            "<button aria-controls=a>Pets?</button><div id=a hidden>Dogs stay."
            "<p hidden>SECRET</p></div><p style='DISPLAY: none'>SECRET</p>",
            "Fees: Pets?\nDogs stay.",
        ),
        (
            "<style>.x{display:none} @media print{p{display:none}}</style><p>Seen<p class=x>SECRET",
            "Seen",
        ),
        ("<p>Seen<!-- SECRET --><p class='internal-note'>SECRET<p class=d-none>SECRET", "Seen"),
        (
            "<form><h2>Pets</h2>Dogs stay.</form><aside>Bring a lead.</aside>",
            "stay.\nBring a lead.",
        ),
        (
            "<ul role=tablist><li role=tab>Mac<li role=tab>PC</ul>"
            "<div role=tabpanel>Cmd</div><div role=tabpanel hidden>Ctrl</div>",
            "Mac:\nCmd\nPC:\nCtrl",
        ),
    ],
)
def test_a_page_is_quoted_as_its_reader_sees_it(read, html, text):
    output = read({"a.html": f"<nav>SECRET</nav><main><h1>Fees</h1>{html}</main>"})
    assert text in output
    assert "SECRET" not in output


@pytest.mark.parametrize("body", ["article-body", "fw-content fw-content--single-article"])
def test_a_help_desks_page_gives_only_its_article(read, body):
    page = f"""<title>Fees - Help</title><h1>SECRET shop</h1><main><ol><li>SECRET</ol>
    <h1>Fees</h1><p>SECRET, 2 years ago</p><div class="{body}"><p>It is $4.</div><h2>SECRET?</h2>"""
    output = read({"360-x.html": page, "360-x_files/frame.html": "<p>SECRET"})
    assert "\nFees\nIt is $4.\nhttps://x.example/360-x\n" in output
    assert "SECRET" not in output


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        (
            '{% tabs %}\n{% tab title="Mac" %}\nPress **Cmd**.\n{% endtab %}\n{% endtabs %}',
            "Mac:\nPress Cmd.",
        ),
        ('{% embed url="https://v.example/1" %}', "https://v.example/1"),
        (
            "{% stepper %}\n{% step %}\n### Open\n{% endstep %}\n"
            "{% step %}\nPay\n{% endstep %}\n{% endstepper %}",
            "1. Open\n2. Pay",
        ),
        (":::tip[Be quick]\nIt ends at 5.\n:::", "Be quick:\nIt ends at 5."),
        (
            '=== "Mac"\n\n    Press **Cmd**.\n\n??? note "More"\n    Hold it.',
            "Mac:\nPress Cmd.\nMore\nHold it.",
        ),
        (
            '{{< note >}}See [fees]({{< ref "b.md" >}}).{{< /note >}}',
            "See fees (https://x.example/b).",
        ),
        (
            "{{% comment %}}SECRET{{% /comment %}}{% comment %}\nSECRET\n{% endcomment %}Seen",
            "Seen",
        ),
        ("Seen <!-- SECRET\n\nSECRET --> ~~SECRET~~\n{: .note }", "\nSeen\n"),
        ("Type `{% if a %}`:\n\n```\n:::x <Tab>\n```", "Type {% if a %}:\n:::x <Tab>"),
        (
            "1. Open\n\n   :::note\n   Slowly\n   :::\n2. Pay",
            "1. Open\n   Note:\n   Slowly\n2. Pay",
        ),
        (
            "import Tabs from '@theme/Tabs';\n\n{/* SECRET */}\n\n<Tabs values={[{a: 1}]}>\n"
            '  <TabItem value="m" label="Mac">\n    Press **Cmd**.\n  </TabItem>\n</Tabs>\n\n'
            "<p style={{display: 'none'}}>SECRET</p>",
            "Fees\nMac:\nPress Cmd.\nhttps",
        ),
        ("It is $4.[^1]\n\n[^1]: With tax.", "It is $4.[1]\n1. With tax."),
        (
            "## Step 1: Open\n\nLift it.\n\n## Step 2: Pay\n\nTap.",
            "Step 1: Open\nLift it.\nStep 2: Pay\nTap.",
        ),
    ],
)
@pytest.mark.parametrize("name", ["a.md", "a.mdx"])
def test_a_generators_markup_is_read_and_never_quoted(read, name, markdown, text):
    output = read({name: f"# Fees\n\n{markdown}\n"})
    assert text in output
    assert "SECRET" not in output
    assert "Problems: 0" in output


@pytest.mark.parametrize(
    "head", ["---\ntitle: No\n---", "+++\ntitle = 'No'\n+++", '{\n"title": "No"\n}']
)
def test_front_matter_may_be_yaml_toml_or_json(read, head):
    assert "\nNo\nIt is $4.\n" in read({"a.md": f"{head}\nIt is $4."})


@pytest.mark.parametrize(
    ("name", "head"),
    [
        ("a.md", "---\nDraft: 'yes'\n---"),
        ("a.md", "+++\ndraft = true\n+++"),
        ("a.html", "---\npublished: false\n---"),
        ("a.mdx", "---\nunlisted: true\n---"),
        ("a.md", "---\nexpiryDate: 2020-01-01\n---"),
        ("a.md", "+++\npublishDate = 2999-01-01T00:00:00Z\n+++"),
        ("_drafts/a.md", ""),
        ("SUMMARY.md", ""),
    ],
)
def test_what_is_not_published_is_named_and_left_out(read, name, head):
    output = read({name: f"{head}\nSECRET"})
    assert output.startswith(f"left out  {name.partition('/')[0]}")
    assert "SECRET" not in output


@pytest.mark.parametrize(
    "files",
    [
        {"a/_index.md": "---\ncascade:\n  draft: true\n---\nSECRET", "a/b/c.md": "SECRET"},
        {
            "mkdocs.yml": "a: !!python/name:b.c\ndraft_docs: |\n  *_new.md",
            "docs/a_new.md": "SECRET",
        },
        {"a/_index.md": "+++\n[[cascade]]\ndraft = true\n+++\n", "a/0.md": "SECRET"},
    ],
)
def test_a_section_of_drafts_is_left_out(read, files):
    output = read({**files, "b.md": "Seen."})
    assert "SECRET" not in output
    assert "Seen." in output


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'FAQ\n\nAnswer;Question;Status\n"It is 4,50.";Fees?;\nSECRET;Soon?;Draft\n'),
        ("a.json", json.dumps({"Fees?": "It is 4,50."})),
        ("a.jsonl", '{"q": "Fees?", "a": "It is 4,50."}\n'),
        (
            "a.json",
            json.dumps(
                {"mainEntity": [{"name": "Fees?", "acceptedAnswer": {"text": "It is 4,50."}}]}
            ),
        ),
        (
            "a.json",
            json.dumps(
                {
                    "articles": [
                        {
                            "title": "Fees?",
                            "body": "<p>It is 4,50.</p>",
                            "draft": False,
                            "user_segment_id": None,
                        },
                        {"title": "Waiving", "body": "SECRET", "user_segment_id": 7},
                    ]
                }
            ),
        ),
    ],
)
def test_each_entry_of_an_faq_is_an_article(read, name, text):
    output = read({name: text})
    assert "\nFees?\nIt is 4,50.\n" in output
    assert "SECRET" not in output


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.rst", "Fees", "none of the kinds"),
        ("a.md", "---\ntitle: a: b\ndraft: true\n---\nText", "front matter"),
        ("a.md", "---\ndraft: true\nText", "no closing line"),
        ("a.md", "Call {{ site.phone }}.", "site.phone"),
        ("a.md", "Fees\n\n{% include fees.html %}", "include fees.html"),
        ("a.html", "<div id=app></div>", "no text"),
        ("a.html", "<p>Fees" + "<div>" * 3000 + "Deep", "nested too deeply"),
        ("a.csv", "sku,price\n1,2", "'question' and 'answer'"),
        ("a.csv", "question,answer\nFees?,", "'Fees?': it lacks"),
        ("a.json", "{", "not JSON"),
        ("a.json", '[{"q": "Fees?", "a": "$4"}, {"answer": "Nine."}]', "'Nine.': it lacks"),
        ("a.pdf", "text", "can't be read"),
        ("a.docx", "text", "can't be read"),
        ("a.txt", "退款说明\n\n三天到账".encode("gbk"), "save the file as UTF-8"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_what_cannot_be_used_is_named_with_its_cause(read, name, text, cause):
    assert re.search(f"PROBLEM +{name}: .*{re.escape(cause)}", read({name: text}))


def test_text_under_a_condition_is_reported_and_not_quoted(read):
    output = read({"a.md": "A {% if b %}{% if c %}d{% endif %}SECRET{% endif %} e."})
    assert "\nA […] e.\n" in output
    assert "PROBLEM" in output


def test_without_the_extra_a_pdf_says_what_to_install(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "surefoot.help_centre.documents", None)
    assert "a.pdf: PDF and Word need: pip install 'surefoot[documents]'" in read({"a.pdf": "x"})


def test_a_pdf_keeps_its_heading_and_cents_and_loses_struck_and_white_text(read):
    drawing = """BT /F 20 Tf 50 700 Td (Fees) Tj /F 12 Tf 0 -40 Td (Delivery to your door is $9) Tj
    /F 8 Tf 4 Ts (99) Tj 0 Ts /F 12 Tf 0 -40 Td (SECRET) Tj 0 -40 Td 1 g (SECRET) Tj ET
    50 624 m 110 624 l S"""
    pdf = f"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length {len(drawing)}>> stream
{drawing}
endstream endobj
trailer <</Root 1 0 R>>
%%EOF"""
    assert "\nFees\nDelivery to your door is $9.99\nhttps" in read({"a.pdf": pdf})


def test_a_word_file_keeps_its_step_numbers_and_loses_hidden_text(read, tmp_path):
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    step = '<w:pPr><w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr></w:pPr>'
    with ZipFile(tmp_path / "a.docx", "w") as file:
        file.writestr(
            "word/document.xml",
            f"""<w:document {space}><w:body><w:p>{step}<w:r><w:t>Open</w:t></w:r></w:p>
            <w:p><w:r><w:t>Wait.</w:t></w:r><w:r><w:rPr><w:vanish/></w:rPr><w:t>SECRET</w:t></w:r>
            </w:p><w:p>{step}<w:r><w:t>Pay</w:t></w:r></w:p></w:body></w:document>""",
        )
        file.writestr(
            "word/numbering.xml",
            f"""<w:numbering {space}><w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0">
            <w:numFmt w:val="decimal"/></w:lvl></w:abstractNum>
            <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>""",
        )
    assert "\n1. Open\nWait.\n2. Pay\n" in read({})


@pytest.mark.parametrize("seed", range(5))
def test_a_list_of_any_length_keeps_every_step_whole_and_with_its_lead_in(read, seed):
    chance = random.Random(seed)
    steps = [f"{n}. " + "Turn it. " * chance.randint(1, 30) + "Stop." for n in range(1, 40)]
    quotes = read({"a.md": "# Hub\n\nDo this:\n\n" + "\n".join(steps)}).split("\nHub\n")[1:]
    assert all(quote.startswith("Do this:\n") and len(quote) < 2700 for quote in quotes)
    assert [line for quote in quotes for line in quote.splitlines() if line[:1].isdigit()] == steps


def test_a_question_shows_what_it_finds(read):
    files = {"a.md": "# Sauna\n\nIt opens at noon.\x1b[2J"}
    assert read(files, "when does the sauna open?").startswith("Sauna\nIt opens at noon.\ufffd")
    assert read(files, "who won the league?") == "No article fits.\n"
