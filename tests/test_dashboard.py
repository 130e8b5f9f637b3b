"""The Clew tab of the real `hermes dashboard`, in headless Chromium.

Starting both is most of the cost, so one test takes every step.
"""

import datetime
import json
import re

from playwright.sync_api import expect

from harness import call, failure, wait_for
from harness.dashboard import Dashboard, browser_page
from test_handoff import SUMMARISING, SUMMARY
from test_sources import KILN, write_claude_code

MARKUP = "<img src=x><b>bold</b>"
SKILL = "pdf-tables<img src=x>"
REQUEST = f"Use the {SKILL} skill to extract the tables from the PDF invoice for Quentin"
LESSON = f"Run the tests with make check, never with pytest. {MARKUP}"
TWO_TOPICS = [
    "renew the TLS certificate of the nginx server",
    "nginx still serves the expired TLS certificate",
    "reload nginx so that the renewed certificate is served",
    "my tomato plants have yellow leaves",
    "how often should tomato plants be watered?",
    "which fertiliser helps tomato plants with yellow leaves?",
]
ANSWER = f"Give them **potash**. {MARKUP} ![leaf](https://leaf.invalid/a.png) [go](javascript:go)"
CHORES = 18
PAGES = ("Overview", "Chats", "Skills", "Guidelines", "Settings")
WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 360, "height": 740}

#: The texts whose contrast with the page is below WCAG's 4.5.
FAINT_TEXTS = """tab => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (...layers) => {
    for (canvas.fillStyle of layers) canvas.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((it) => (it / 255) ** 2.2);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const page = getComputedStyle(tab).getPropertyValue("--background-base");
  const isFaint = (element) => {
    const { backgroundColor, color } = getComputedStyle(element);
    const ratio = luminance(page, backgroundColor, color) / luminance(page, backgroundColor);
    return Math.max(ratio, 1 / ratio) < 4.5;
  };
  const hasText = (element) => [...element.childNodes].some((node) => node.nodeValue?.trim());
  return [...tab.querySelectorAll("*")].filter(hasText).filter(isFaint).map((it) => it.outerHTML);
}"""
#: What sticks out to the right. Tables scroll by themselves, and headings and calls end in "…".
OVERFLOWING = """tab => [...tab.querySelectorAll("*:not(table, :is(table, h3, summary) *)")]
  .filter((it) => it.getBoundingClientRect().right > innerWidth)
  .map((it) => it.outerHTML)"""
#: A control without a name, in Playwright's outline of what a screen reader is given.
NAMELESS = re.compile(r"- (button|link|textbox|searchbox|combobox|switch)(:| \[|$)", re.M)


def test_the_tab_shows_and_changes_what_the_engine_holds(hermes, model):
    server = Dashboard(hermes)
    hermes.profile("fresh").settings({"skills": {"enabled": False}})
    hermes.profile("disabled").configure({"plugins": {"disabled": ["clew"]}})
    chats = live_a_little(hermes, model)

    with browser_page(base_url=server.url, viewport=WIDE) as page:
        page.goto("/clew")
        tab = Tab(page)
        the_overview_shows_costs_and_switches_features(tab, hermes)
        routing_shows_decisions_but_no_message(tab, hermes, chats)
        all_chats_are_listed_and_filtered(tab)
        a_chat_opens_at_its_match(tab, hermes)
        a_hint_is_explained_and_marked_as_wrong(tab, hermes, chats)
        guidelines_are_managed_by_keyboard(tab, hermes)
        a_second_editor_or_click_loses_nothing(tab, hermes)
        settings_are_changed(tab, hermes)
        another_agents_chats_are_added_read_and_removed(tab, hermes)
        a_fault_comes_with_its_fix(tab, hermes, model, chats)
        every_page_is_legible_and_fits_a_phone(tab, hermes, chats)
        each_profile_shows_its_own_data(tab)
        the_route_refuses_strangers_and_bad_requests(page)

        server.kill()
        tab.open("Guidelines")
        expect(tab.role("alert")).to_contain_text("Is hermes dashboard running?")


class Tab:
    def __init__(self, page):
        self.page = page
        self.root = page.locator(".clew")
        self.press = page.keyboard.press

    def role(self, role, name=None):
        return self.root.get_by_role(role, name=name)

    def open(self, name):
        self.role("tab", name).press("Enter")
        expect(self.role("tabpanel", name)).to_be_visible()
        expect(self.root).not_to_contain_text("Loading…")

    def visit(self, place):
        self.page.evaluate("place => { location.hash = place }", place)

    def push(self, name, role="button", within=None):
        """By keyboard, once the last action is over."""
        control = (within or self.root).get_by_role(role, name=name, exact=True).first
        expect(control).to_be_enabled()
        control.press("Enter")

    def assert_holds_the_focus(self):
        wait_for(lambda: self.root.evaluate("tab => tab.matches(':focus-within')"), "the focus")

    def enter(self, box, text):
        box.fill(text)
        self.press("Enter")

    def assert_markup_is_text(self):
        expect(self.root).to_contain_text("<img src=x>")
        assert self.root.locator("img, b").count() == 0


def live_a_little(hermes, model):
    """Gives every feature something to show, and returns the chats, of which one is still open."""
    hermes.settings({"guidelines": {"review": True}, "budget": {"daily_calls": 20}})
    hermes.add_skill(SKILL, "Extract the tables from a PDF invoice.", tags=["pdf", "invoice"])
    hermes.add_skill("calendar-sync", "Sync calendar events and meetings.", tags=["calendar"])
    hermes.add_skill("helper", "Helps with things.")
    turns = [(request, "Done.") for request in TWO_TOPICS[:-1]] + [(TWO_TOPICS[-1], ANSWER)]
    chores = [
        {"turns": [(f"sweep shed number {number}", "Swept.")], "days_ago": 400 + number}
        for number in range(CHORES)
    ]
    hooks = [(f"git commit --no-verify {MARKUP}", "Done.")]
    hermes.seed(
        {"title": f"Wombat {MARKUP}", "turns": turns},
        {"title": "Hooks", "turns": hooks, "cwd": "/srv/otter", "source": "acp"},
        *chores,
    )
    evidence = [{"turn": 2, "quote": "run the tests with make check"}]
    lesson = {"content": LESSON, "trigger": "running tests", "evidence": evidence}
    model.on_side("", "Invoice tables")
    model.on_side(SUMMARISING, SUMMARY)
    model.on_side("notebook of guidelines.*<turn", json.dumps({"guidelines": [lesson]}))

    backend = hermes.tui()
    first = backend.chat()
    first.say(REQUEST, call("skill_view", name=SKILL), "I ran pytest.")
    first.say("No, run the tests with make check.", "Done.")
    first.command("/relay")
    first.close()
    second = backend.chat()
    second.say("thanks!")
    pending = ("guidelines", "list", "--status", "pending")
    wait_for(lambda: hermes.clew(*pending)["guidelines"], "the lesson", every=0.5)
    return first, second


def the_overview_shows_costs_and_switches_features(tab, hermes):
    def calls_today():
        return hermes.clew("status")["today"]["calls"]

    features = tab.role("list", "Features").get_by_role("heading")
    expect(features).to_have_text(["handoff", "skills", "guidelines", "search", "titles"])
    expect(tab.role("region", "Search index")).to_contain_text(
        f"{CHORES + 4} of {CHORES + 4} chats"
    )
    budget = tab.role("region", "Today's budget")
    # Background calls may still be going on.
    wait_for(lambda: f"{calls_today()} of 20" in budget.text_content(), "today's calls", every=0.5)

    spending = tab.role("region", "Model use by day")
    spending.get_by_text(re.compile(r"Busiest day: \d+ calls, \d+% of the cap of 20")).click()
    expect(spending.get_by_role("columnheader", name="Guidelines")).to_be_visible()
    spending.get_by_role("button", name="Tokens").click()
    expect(spending).to_contain_text("of the cap of 500,000")
    expect(tab.role("region", "Tokens added").get_by_role("listitem")).to_contain_text(["Skills"])

    health = tab.role("group", "Health")
    expect(health).to_contain_text("Nothing is wrong.")
    tab.push("Titles", "switch")
    expect(health).to_contain_text("Switched off: titles.")
    expect(tab.role("switch", "Titles")).not_to_be_checked()
    assert hermes.clew("config", "titles.enabled")["value"] is False
    tab.push("Titles", "switch")
    expect(tab.role("switch", "Titles")).to_be_checked()


def routing_shows_decisions_but_no_message(tab, hermes, chats):
    tab.role("tab", "Overview").focus()
    tab.press("ArrowRight")
    tab.press("ArrowRight")
    expect(tab.role("tab", "Skills")).to_be_focused()
    latest = tab.role("region", "Latest route")
    expect(latest).to_contain_text(SKILL)
    confidence = round(hermes.clew("skills", "stats")["latest"]["confidence"] * 100)
    expect(tab.role("meter", "Route confidence")).to_contain_text(f"{confidence}%")
    expect(latest.get_by_role("img", name="passed", exact=True)).to_have_count(3)
    expect(tab.role("list", "Performance")).to_contain_text("of 3 turns in 2 chats")

    expect(tab.root.get_by_text("Skills on offer", exact=True)).to_be_hidden()
    tab.root.get_by_text("Diagnostics").press("Enter")
    expect(tab.root.get_by_text("Skills on offer", exact=True)).to_be_visible()
    tab.assert_markup_is_text()
    for private in ("Quentin", *(chat.session_id for chat in chats)):
        assert private.lower() not in tab.root.inner_html().lower()

    trial = tab.role("region", "Try a request")
    tab.enter(tab.role("textbox", "Request"), "--batch sync my calendar events")
    expect(trial.get_by_role("listitem")).to_contain_text(["calendar-sync"])
    expect(trial).to_contain_text(re.compile(r"Matched words: .*calendar.*threshold of \d+%"))

    chats[-1].say("Sync the meetings in my calendar")
    feed = tab.role("region", "Decisions").get_by_role("listitem")
    expect(feed.first).to_contain_text("calendar-sync")
    expect(feed).to_have_count(4)

    tab.push("Audit")
    expect(tab.role("region", "Too vague to route")).to_contain_text("helper")
    tab.push("Routing")


def all_chats_are_listed_and_filtered(tab):
    def day(days_ago):
        return str(datetime.date.today() - datetime.timedelta(days_ago))

    tab.open("Chats")
    box, names = tab.role("searchbox"), tab.role("list", "Results").get_by_role("link")
    expect(names).to_have_count(20)
    tab.push("Next", "link")
    expect(tab.role("heading", f"Chats 21–{CHORES + 4} of {CHORES + 4}")).to_be_visible()
    tab.assert_holds_the_focus()

    last = f"sweep shed number {CHORES - 1}"
    tab.push(last, "link")
    expect(tab.role("heading", last)).to_be_visible()
    expect(tab.role("article", "Turn 1")).to_be_focused()
    tab.press("Escape")
    expect(names.last).to_be_focused()

    tab.root.get_by_label("From", exact=True).fill(day(403))
    tab.root.get_by_label("To", exact=True).fill(day(402))
    expect(names).to_have_text(["sweep shed number 2", "sweep shed number 3"])

    box.fill("--no-verify")
    tab.open("Overview")
    tab.open("Chats")
    tab.push("30 days")
    expect(tab.root.locator("mark").first).to_contain_text("verify")
    tab.assert_markup_is_text()

    for label, choice in [("Project", "otter (1)"), ("Source", "acp (1)")]:
        tab.push("Clear", "link")
        expect(names).to_have_count(20)
        tab.role("combobox", label).select_option(label=choice)
        expect(names).to_have_text(["Hooks"])

    tab.enter(box, "zzyzx")
    expect(tab.root).to_contain_text("Nothing matches")
    tab.push("Clear", "link")


def a_chat_opens_at_its_match(tab, hermes):
    tab.enter(tab.role("searchbox"), "potash")
    expect(tab.role("list", "Results").locator("strong mark")).to_have_text("potash")
    tab.push(f"Wombat {MARKUP}", "link")
    turn = tab.role("article", "Turn 6")
    expect(turn).to_be_focused()
    expect(turn.locator("strong mark")).to_be_in_viewport()
    expect(turn.get_by_role("link")).to_have_text(["leaf"])
    tab.assert_markup_is_text()

    tasks = tab.role("list", "Tasks")
    expect(tasks.get_by_role("listitem")).to_contain_text(["turns 1–3", "turns 4–6"])
    tasks.get_by_role("link").last.press("Enter")
    expect(tab.role("article", "Turn 4")).to_be_focused()
    expect(tab.role("link", "Continue")).to_have_attribute("href", re.compile(r"/chat\?resume="))

    tab.push("Hand-off note", "link")
    note = tab.role("textbox", "The note")
    expect(note).to_have_value(re.compile("fertiliser"))
    note.fill("Buy potash.")
    tab.push("Hand over")
    expect(tab.role("region", "Hand-off note")).to_contain_text("The note is ready")
    assert "Buy potash." in hermes.clew("handoff", "preview", f"Wombat {MARKUP}")["note"]

    tab.push("Keep out")
    tab.push("Keep it out")
    expect(tab.role("region", "Chats kept out")).to_contain_text("Wombat")
    assert "Wombat" not in str(hermes.clew("search", "potash")["results"])
    tab.push(f"Let back in: Wombat {MARKUP}")
    expect(tab.root).to_contain_text("No single chat is kept out")
    tab.assert_holds_the_focus()


def a_hint_is_explained_and_marked_as_wrong(tab, hermes, chats):
    tab.visit(f"search?chat={chats[0].session_id}")
    first = tab.role("article", "Turn 1")
    expect(first.get_by_role("group", name="Added by Clew")).to_contain_text("The message names it")
    first.get_by_text("skill_view", exact=True).click()
    expect(first.get_by_role("group", name="Output")).to_contain_text("Follow the usual steps")
    tab.assert_markup_is_text()

    relays = tab.role("list", "Titles and relays").get_by_role("listitem")
    relays.filter(has_text="Relayed to").get_by_role("link").click()
    expect(relays).to_contain_text(["Relayed from", "Invoice tables-2"])
    expect(tab.role("article", "Turn 2")).to_contain_text("Skill: calendar-sync")
    tab.push("Wrong here: calendar-sync")
    expect(tab.role("button", "Take back: calendar-sync")).to_be_focused()
    assert hermes.clew("skills", "route", "sync my calendar meetings")["skills"] == []


def in_force(hermes):
    return [(it["content"], it["trigger"]) for it in hermes.clew("guidelines")["guidelines"]]


def guidelines_are_managed_by_keyboard(tab, hermes):
    tab.open("Guidelines")
    tab.push("To approve 1")
    tab.push("Evidence")
    expect(tab.role("blockquote")).to_contain_text("run the tests with make check")
    tab.assert_markup_is_text()
    tab.push("Approve")
    tab.push("In force 1")
    assert in_force(hermes) == [(LESSON, "running tests")]

    tab.push("Edit")
    text = tab.role("textbox", "What to do")
    expect(text).to_be_focused()
    text.fill(" ")
    tab.push("Save")
    expect(tab.role("alert")).to_be_visible()
    edited = (f"--no-verify is banned when committing. {MARKUP}", "--help")
    text.fill(edited[0])
    tab.role("textbox", "When it applies").fill(edited[1])
    tab.press("Escape")
    tab.push("Set aside 0")
    tab.push("In force 1")

    held = []
    tab.page.route("**/command?*", lambda route: held.append(route), times=1)
    tab.push("Save")
    expect(tab.role("list", "Guidelines")).to_contain_text("Saving…")
    held[0].continue_()
    expect(tab.role("button", "Edit")).to_be_focused()
    assert in_force(hermes) == [edited]

    tab.push("Add a guideline")
    text.fill("-y is fine for apt.")
    tab.role("textbox", "Only in the project").fill("otter")
    tab.root.get_by_label("Last day").fill("2999-01-31")
    tab.role("combobox", "At such a call").select_option("ask")
    tab.role("textbox", "Before a command like").fill("apt (")
    tab.push("Save")
    expect(tab.role("alert")).to_contain_text("write a regular expression")
    tab.role("textbox", "Before a command like").fill("apt install")
    tab.push("Save")
    expect(tab.role("button", "In force 2")).to_be_visible()
    assert in_force(hermes) == [("-y is fine for apt.", ""), edited]
    tab.role("searchbox").fill("APT")
    expect(tab.role("list", "Guidelines").get_by_role("listitem")).to_have_text(
        [re.compile("apt install.*otter.*2999-01-31.*action.*asks you.*not given yet")]
    )


def a_second_editor_or_click_loses_nothing(tab, hermes):
    tab.push("Edit")
    tab.role("textbox", "What to do").fill("Pass -y to apt.")
    # Otherwise its next refresh could tell of the change before the engine does.
    tab.page.evaluate(
        "Object.defineProperty(document, 'hidden', {value: true, configurable: true})"
    )
    hermes.clew("guidelines", "edit", "y-is-fine-for-apt", "--content", "Ask before using apt.")
    tab.push("Save")
    expect(tab.role("note")).to_contain_text("Ask before using apt.")
    expect(tab.role("textbox", "What to do")).to_have_value("Pass -y to apt.")
    assert in_force(hermes)[0][0] == "Ask before using apt."
    tab.page.evaluate("delete document.hidden")
    tab.push("Save over it")
    expect(tab.role("button", "Edit")).to_be_focused()

    tab.role("searchbox").fill("")
    box = tab.role("button", "Forget").first.bounding_box()
    spot = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    tab.page.mouse.click(*spot)
    expect(tab.role("button", "Restore")).to_be_visible()
    tab.page.mouse.click(*spot)
    assert len(in_force(hermes)) == 1
    tab.push("Restore")
    expect(tab.role("button", "In force 2")).to_be_visible()
    assert in_force(hermes)[0][0] == "Pass -y to apt."


def settings_are_changed(tab, hermes):
    tab.open("Settings")
    tab.role("searchbox").fill("daily_calls")
    box = tab.role("textbox", "budget.daily_calls")
    tab.enter(box, "plenty")
    expect(tab.role("alert")).to_contain_text("takes a whole number")
    tab.enter(box, "50")
    expect(tab.role("tabpanel")).to_contain_text("Saved.")
    assert hermes.clew("config", "budget.daily_calls")["value"] == 50
    tab.push("Reset budget.daily_calls")
    expect(box).not_to_have_value("50")


def another_agents_chats_are_added_read_and_removed(tab, hermes):
    write_claude_code(hermes, "kiln", *KILN)
    tab.visit("settings?only=sources")
    tab.push("Add Claude Code")
    tab.push("1 chat", "link")
    tab.push(KILN[0], "link")
    expect(tab.role("complementary")).to_contain_text("claude --resume kiln")
    expect(tab.role("link", "Continue")).to_be_hidden()

    tab.visit("settings?only=sources")
    tab.push("Remove Claude Code")
    tab.push("Erase its chats")
    expect(tab.role("button", "Add Claude Code")).to_be_visible()
    tab.visit("settings?find=handoff.")
    expect(tab.role("region", "Handoff")).to_be_visible()


def a_fault_comes_with_its_fix(tab, hermes, model, chats):
    model.on_side("", failure(401, "this token was revoked"))
    tab.visit(f"chats?chat={chats[0].session_id}")
    for _ in range(3):
        tab.push("New title")
        expect(tab.role("alert")).to_contain_text("revoked")

    tab.open("Overview")
    expect(tab.role("group", "Health")).to_contain_text("Not working: titles")
    fault = tab.role("region", "Needs attention")
    expect(fault).to_contain_text(re.compile("this token was revoked.*refuses its key"))
    expect(fault.get_by_role("link", name="hermes model").first).to_have_attribute(
        "href", "/models"
    )
    tab.push("Retry now")
    expect(tab.role("tabpanel")).to_contain_text(re.compile(r"\d+ tasks? done"))


def every_page_is_legible_and_fits_a_phone(tab, hermes, chats):
    def ink():
        return tab.root.evaluate("tab => getComputedStyle(tab).color")

    def check():
        assert tab.role("tabpanel").evaluate(FAINT_TEXTS) == []
        assert tab.root.evaluate(OVERFLOWING) == []
        assert not NAMELESS.search(tab.root.aria_snapshot())

    def check_pages():
        for name in PAGES:
            tab.open(name)
            check()

    check_pages()
    dark = ink()
    tab.visit(f"chats?q=invoice&chat={chats[0].session_id}&find=invoice&turn=1&note=1")
    note = tab.role("textbox", "The note")
    note.fill("Half a thought")
    check()

    hermes.configure({"dashboard": {"theme": "nous-blue"}})
    tab.page.set_viewport_size(NARROW)
    tab.page.reload()
    expect(note).to_have_value("Half a thought")
    wait_for(lambda: ink() != dark, "the light theme")
    check()
    tab.push("← Chats", "link")
    check_pages()
    tab.page.set_viewport_size(WIDE)


def each_profile_shows_its_own_data(tab):
    def switch_to(profile):
        tab.page.locator("#hermes-profile-switcher").click()
        tab.page.get_by_role("option", name=profile).click()

    switch_to("disabled")
    expect(tab.role("alert")).to_contain_text("Clew is not enabled in this profile")

    switch_to("fresh")
    advice = ["Hold a chat", "Talk to Hermes", "hermes skills browse", "Correct Hermes", "owners"]
    for name, next_step in zip(PAGES, advice, strict=True):
        tab.open(name)
        expect(tab.root).to_contain_text(next_step)
    tab.open("Skills")
    tab.push("Switch on")
    expect(tab.role("note")).to_be_hidden()

    # Hermes' own links name no profile and no page.
    for name in ("Logs", "Clew", "Clew"):
        tab.page.get_by_role("link", name=name, exact=True).click()
    expect(tab.role("tabpanel", "Skills")).to_be_visible()
    tab.open("Overview")
    expect(tab.root).to_contain_text("profile fresh")


def the_route_refuses_strangers_and_bad_requests(page):
    token = page.evaluate("window.__HERMES_SESSION_TOKEN__")

    def status(args, profile="", token=token):
        request = {"params": {"profile": profile}, "headers": {"X-Hermes-Session-Token": token}}
        return page.request.post("/api/plugins/clew/command", data={"args": args}, **request).status

    assert status(["status"]) == 200
    assert status(["status"], token="") == 401
    assert status(["status"], profile="../hermes") == 400
    assert status(["status"], profile="nobody") == 404
    assert status(["uninstall", "--yes"]) == 400
    assert status("status") == 422
