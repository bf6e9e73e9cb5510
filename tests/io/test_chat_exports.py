"""WhatsApp, Slack, Telegram, Discord and Messenger exports."""

import json
import zipfile
from datetime import date, timedelta

import numpy as np
import pytest

from dedicom import open_corpus, read_corpus
from dedicom.io.whatsapp import parse_whatsapp_chat


@pytest.fixture
def read_export(tmp_path):
    """Return a function that saves a string or a JSON value, and reads it with `read_corpus`."""

    def read(content, name="chat.txt", saved_encoding="utf-8", **options):
        (tmp_path / name).write_text(
            content if isinstance(content, str) else json.dumps(content), saved_encoding
        )
        return read_corpus(tmp_path / name, **options)

    return read


ARABIC_DIGITS = str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩")


@pytest.mark.parametrize(
    "header",
    [
        "3/{}/24, 5:36\u202fPM - ",
        "{}/3/2024, 5:36 p.\xa0m. - ",
        "{}/03/2024, 5:36 après-midi - ",
        "{}.03.24 à 17:36 - ",
        "{}.03.24 г., 17:36 ч. - ",
        "{}/03/24 17.36 - ",
        "24-03-{} 17 h 36 - ",
        "24. 3. {}. 오후 5:36 - ",
        "2024年3月{}日 下午5:36 - ",
        "{}. 3. 2024. 17:36:00 ",
        "17:36, {}/3/2024 - ",
        "{} Mar 2024, 17:36 - ",
        "Mar {}, 2024, 5:36 PM - ",
        "3/{}/24, 5:36:00 PM: ",
        "\u200e[{}-03-2024 17:36:00] ",
        "[17:36:00 {}/3/24] ",
        "[下午5:36, 2024/3/{}] ",
        "[{}/3/24، \u200e5:36:00 PM] ",
        "[{}/3/67 BE, 17:36:00] ",
        "[{}/3/2567 17:36:00] ",
        "{}\u200f/3\u200f/2024، 5:36 م - ",
    ],
)
def test_whatsapp_header_layouts_give_the_same_rows(read_export, header):
    headers = [header.format(day) for day in (25, 26)]
    if header.endswith("م - "):
        headers = [text.translate(ARABIC_DIGITS) for text in headers]
    corpus = read_export(
        f"{headers[0]}P1: one\nmore\n{headers[1]}P2: two", by="date", freq="day", keep="speaker"
    )
    assert corpus.to_numpy().tolist() == [["one\nmore", "2024-03-25", "P1"], ["two", "2024-03-26", "P2"]]


@pytest.mark.parametrize("date_format", ["%d/%m/%y", "%m/%d/%y", "%y/%m/%d"])
def test_whatsapp_field_order_follows_from_chronology(date_format):
    rng = np.random.default_rng(0)
    for _ in range(100):
        offsets = rng.integers(3000) + rng.geometric(0.4, 8).cumsum()
        days = [date(2015, 1, 1) + timedelta(int(offset)) for offset in offsets]
        chat = "\n".join(f"{day:{date_format}}, 10:00 - P1: hi" for day in days)
        assert [record["date"] for record in parse_whatsapp_chat(chat, "a")] == list(map(str, days))


def test_whatsapp_dayfirst_settles_an_ambiguous_order(read_export):
    chat = "3/4/24, 10:00 - P1: one"
    with pytest.raises(ValueError, match="dayfirst"):
        read_export(chat, by="date")
    chat += "\n3/5/24, 10:00 - P1: two"
    assert read_export(chat, by="date", freq="day").slice.tolist() == ["2024-03-04", "2024-03-05"]
    assert read_export(chat, by="date", freq="day", dayfirst=True).slice.tolist() == [
        "2024-04-03",
        "2024-05-03",
    ]


@pytest.mark.parametrize(
    ("header", "pasted_header"),
    [
        ("3/{}/24, 10:00 - ", "[26/02/2024, 09:00] "),
        ("[3/{}/24, 10:00:00] ", "[26/02/24, 09:00] "),
        ("[3/{}/24, 10:00:00] ", "[2/26/24, 09:00:00] "),
    ],
)
def test_whatsapp_pasted_header_stays_in_its_message(read_export, header, pasted_header):
    chat = f"{header.format(4)}P1: look\n{pasted_header}P9: pasted\n{header.format(5)}P2: fine"
    with pytest.warns(match=r"chat\.txt: 1 of the dated lines"):
        corpus = read_export(chat, by="date", freq="day")
    assert corpus.slice.tolist() == ["2024-03-04", "2024-03-05"] and corpus.text[0].endswith("pasted")


def test_joined_whatsapp_exports_keep_every_message(read_export):
    chat = 40 * "3/25/24, 10:00 - P1: one\n" + 40 * "[26.01.24, 10:00:00] P2: two\n"
    assert read_export(chat, by="date", freq="day").slice.tolist() == 40 * ["2024-03-25"] + 40 * [
        "2024-01-26"
    ]


@pytest.mark.filterwarnings("ignore:1 of the rows")
@pytest.mark.parametrize(
    ("is_iphone", "text", "expected"),
    [
        (False, "Se eliminó este mensaje.", ""),
        (False, "Diese Nachricht wurde gelo\u0308scht", ""),
        (False, "<Media omitted> \nthe roof", "the roof"),
        (False, "Verpasster Videoanruf", ""),
        (False, "<Без медиафайлов>\nthe roof", "the roof"),
        (False, "\u200eIMG-20240325-WA0001.jpg (file allegato)\nthe roof", "the roof"),
        (False, "POLL:\nLunch?\nOPTION: Yes (2 votes)", "Lunch?"),
        (False, "\u200eI begin with a mark", "I begin with a mark"),
        (False, "You deleted my notes", "You deleted my notes"),
        (False, "example.org (our site)", "example.org (our site)"),
        (True, "\u200eimagem ocultada", ""),
        (True, "sticker omitted", ""),
        (True, "plan.docx \u200e<attached: 00000002-plan.docx>", ""),
        (True, "plan.pdf • \u200e9 Seiten \u200eDokument weggelassen", ""),
        (True, "the roof \u200e<attached: 00000004-PHOTO.jpg>", "the roof"),
        (True, "@\u2068\u200eall\u2069 come on Friday", "@all come on Friday"),
        (True, "call \u200e555 0100 today", "call 555 0100 today"),
    ],
)
def test_whatsapp_text_is_only_what_the_sender_wrote(read_export, is_iphone, text, expected):
    header = "[25/03/2024, 10:00:00] " if is_iphone else "25/03/2024, 10:00 - "
    assert read_export(f"{header}P1: {text}\n{header}P2: ok").text.tolist() == [expected, "ok"]


def test_whatsapp_chat_is_found_below_a_title_and_in_utf16(read_export):
    with pytest.warns(match="before the first message"):
        corpus = read_export(
            "Parents' group\n\n" + 5 * "25/03/2024, 10:00 - P1: café\n", saved_encoding="utf-16"
        )
    assert corpus.text.tolist() == 5 * ["café"]


@pytest.mark.parametrize(
    "text",
    [
        "25/03/2024, 10:00 - Walked to the lake.\n26/03/2024, 11:00 - Rain.",
        "00:01:23 Speaker 1: I said: no.\n00:01:30 Speaker 2: Why?",
        "2024-03-25 10:00:00 Sam: note: no.\n2024-03-25 10:01:00 Bo: Why?",
    ],
)
def test_other_timed_text_is_one_document(tmp_path, text):
    (tmp_path / "a.txt").write_text(text)
    assert read_corpus(tmp_path).text.tolist() == [text]


@pytest.mark.filterwarnings("ignore:1 of the rows")
@pytest.mark.parametrize(
    ("chat_name", "line", "attachment_name"),
    [
        ("_chat.txt", "[25/03/2024, 10:00:00] P1: \u200e<attached: {}>", "00000003-budget.csv"),
        ("WhatsApp Chat with P1.txt", "25/03/2024, 10:00 - P1: {} (file attached)", "my notes.txt"),
        ("renamed.txt", "25/03/2024, 10:00 - P1: \u200e{} (Datei angehängt)", "budget.csv"),
    ],
)
def test_whatsapp_attachments_are_not_read(tmp_path, chat_name, line, attachment_name):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr(chat_name, f"{line.format(attachment_name)}\n{line.format('x.jpg')}\nthe roof")
        archive.writestr(attachment_name, "text\nnot the chat")
    assert read_corpus(path, by="date").text.tolist() == list(open_corpus(path).text) == ["", "the roof"]


def test_slack_text_is_only_what_was_written(read_export):
    messages = [
        {"subtype": "channel_join", "text": "<@U1> has joined the channel"},
        {"subtype": "bot_message", "attachments": [{"title": "Build", "text": "failed", "fallback": "x"}]},
        {"subtype": "bot_message", "blocks": [{"type": "section", "text": {"text": "Deployed"}}]},
        {"user": "U1", "text": "<@U2> fix <#C1|roof> &amp; <#C2> gate :+1::skin-tone-2: by 10:30:00"},
        {"text": "<https://example.org|news>", "attachments": [{"from_url": "x", "text": "A preview"}]},
    ]
    corpus = read_export(
        [{"type": "message", "ts": "1583316000.0001"} | message for message in messages],
        "2020-03-04.json",
        by="date",
        keep="user",
    )
    assert corpus.text.tolist() == ["Build\nfailed", "Deployed", "fix roof & gate by 10:30:00", "news"]
    assert set(corpus.slice) == {"2020-03-04"} and corpus.user[2] == "U1"


def test_slack_day_of_notices_adds_no_rows(tmp_path):
    message = {"type": "message", "ts": "1583316000.0001", "text": "Hello"}
    (tmp_path / "2020-03-04.json").write_text(json.dumps([message]))
    (tmp_path / "2020-03-05.json").write_text(json.dumps([message | {"subtype": "channel_join"}]))
    assert read_corpus(tmp_path / "*.json", by="date").text.tolist() == ["Hello"]


def make_telegram_chat(name, text):
    message = {"id": 1, "type": "message", "date": "2024-03-02T10:00:00", "from": "P1", "text": text}
    return {"name": name, "type": "private_group", "id": 1, "messages": [message]}


def test_telegram_parts_are_joined_in_chats_and_accounts(read_export):
    chat = make_telegram_chat("Office", ["The ", {"type": "bold", "text": "soup"}, " is cold"])
    account = {
        "chats": {"about": "", "list": [chat]},
        "left_chats": {"about": "", "list": [make_telegram_chat("Club", "Bye")]},
    }
    assert read_export(chat, "result.json", by="speaker").to_numpy().tolist() == [["The soup is cold", "P1"]]
    actual = read_export(account, "result.json", by="chat").to_numpy().tolist()
    assert actual == [["The soup is cold", "Office"], ["Bye", "Club"]]


def test_discord_and_messenger_messages_have_a_text_speaker_and_date(read_export):
    post = {"type": "Default", "timestamp": "2020-03-04T10:00:00+01:00", "author": {"name": "Zoë"}}
    messages = [
        post | {"content": "Café <:cup:123>"},
        post | {"type": "GuildMemberJoin", "content": "Joined."},
    ]
    discord = {"guild": {}, "channel": {}, "messages": messages}
    messenger = {
        "participants": [],
        "messages": [{"sender_name": "ZoÃ«", "timestamp_ms": 1583316000000, "content": "CafÃ©"}],
    }
    for export in (discord, messenger):
        corpus = read_export(export, "a.json", by="date", keep="speaker")
        assert corpus.to_numpy().tolist() == [["Café", "2020-03-04", "Zoë"]]
