"""The Clew tab of the real `hermes dashboard`, in headless Chromium.

Starting both is most of the cost, so one test takes every step.
"""

import json
import re

from playwright.sync_api import expect

from harness import call, wait_for
from harness.dashboard import Dashboard, browser_page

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
PAGES = ("Overview", "Routing", "Search", "Guidelines")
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
#: What sticks out to the right. Tables scroll by themselves.
OVERFLOWING = """tab => [...tab.querySelectorAll("*:not(table, table *)")]
  .filter((it) => it.getBoundingClientRect().right > innerWidth)
  .map((it) => it.outerHTML)"""


def test_the_tab_shows_and_changes_what_the_engine_holds(hermes, model):
    server = Dashboard(hermes)
    hermes.profile("fresh").settings({"skills": {"enabled": False}})
    hermes.profile("disabled").configure({"plugins": {"disabled": ["clew"]}})
    chats = live_a_little(hermes, model)

    with browser_page(base_url=server.url, viewport=WIDE) as page:
        page.goto("/clew")
        tab = Tab(page)
        the_overview_shows_health_and_costs(tab, hermes)
        routing_shows_decisions_but_no_message(tab, hermes, chats)
        search_marks_hits_and_opens_a_timeline(tab)
        guidelines_are_managed_by_keyboard(tab, hermes)
        every_page_is_legible_and_fits_a_phone(tab, hermes)
        each_profile_shows_its_own_data(tab)
        the_route_refuses_strangers_and_bad_requests(page)

        server.kill()
        tab.open("Routing")
        expect(tab.role("alert")).to_contain_text("Is hermes dashboard running?")


class Tab:
    def __init__(self, page):
        self.page = page
        self.root = page.locator(".clew")
        self.press = page.keyboard.press

    def role(self, role, name=None):
        return self.root.get_by_role(role, name=name)

    def open(self, name):
        self.role("tab", name).click()
        expect(self.role("tabpanel", name)).to_be_visible()
        expect(self.root).not_to_contain_text("Loading…")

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
    turns = [(request, "Done.") for request in TWO_TOPICS]
    hermes.seed({"title": f"Wombat {MARKUP}", "turns": turns})
    hermes.seed({"title": "Hooks", "turns": [(f"git commit --no-verify {MARKUP}", "Done.")]})
    evidence = [{"turn": 2, "quote": "run the tests with make check"}]
    lesson = {"content": LESSON, "trigger": "running tests", "evidence": evidence}
    model.on_side("", "Invoice tables")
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


def the_overview_shows_health_and_costs(tab, hermes):
    def calls_today():
        return hermes.clew("status")["today"]["calls"]

    features = tab.role("list", "Features").get_by_role("heading")
    expect(features).to_have_text(["handoff", "skills", "guidelines", "search", "titles"])
    expect(tab.role("region", "Search index")).to_contain_text("4 of 4 chats")
    budget = tab.role("region", "Today's budget")
    # Background calls may still be going on.
    wait_for(lambda: f"{calls_today()} of 20" in budget.text_content(), "today's calls", every=0.5)

    spending = tab.role("region", "Model use by day")
    spending.get_by_text(re.compile(r"Busiest day: \d+ calls, \d+% of the cap of 20")).click()
    expect(spending.get_by_role("columnheader", name="Guidelines")).to_be_visible()
    spending.get_by_role("button", name="Tokens").click()
    expect(spending).to_contain_text("of the cap of 500,000")
    expect(tab.role("region", "Added to chats").get_by_role("listitem")).to_contain_text(["Skills"])


def routing_shows_decisions_but_no_message(tab, hermes, chats):
    tab.role("tab", "Overview").focus()
    tab.press("ArrowRight")
    expect(tab.role("tab", "Routing")).to_be_focused()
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

    chats[-1].say("Sync the meetings in my calendar")
    feed = tab.role("region", "Decisions").get_by_role("listitem")
    expect(feed.first).to_contain_text("calendar-sync")
    expect(feed).to_have_count(4)


def search_marks_hits_and_opens_a_timeline(tab):
    tab.open("Search")
    box, results = tab.role("searchbox"), tab.role("list", "Results")
    expect(results.get_by_role("listitem")).to_have_count(4)

    tab.enter(box, "--no-verify")
    expect(results.locator("mark").first).to_contain_text("verify")
    tab.assert_markup_is_text()

    tab.enter(box, "tomato")
    hit, timeline = results.get_by_role("link").first, tab.role("region", "Timeline")
    expect(hit).to_have_text(f"Wombat {MARKUP}")
    hit.press("Enter")
    expect(timeline.get_by_role("listitem")).to_contain_text(["turns 1–3", "turns 4–6"])
    tab.assert_markup_is_text()
    tab.press("Escape")
    expect(timeline).to_be_hidden()
    expect(hit).to_be_focused()
    tab.page.go_back()
    expect(timeline).to_be_visible()

    tab.enter(box, "Quentin")
    results.get_by_role("listitem").filter(has_text="relayed").get_by_role("link").click()
    timeline.get_by_role("listitem").filter(has_text="Relayed to").get_by_role("link").click()
    expect(timeline.get_by_role("listitem")).to_contain_text(["Relayed from", "Invoice tables-2"])

    tab.enter(box, "zzyzx")
    expect(tab.root).to_contain_text("Try other words")


def guidelines_are_managed_by_keyboard(tab, hermes):
    def in_force():
        return [
            (it["content"], it["trigger"]) for it in hermes.clew("guidelines", "list")["guidelines"]
        ]

    def press(button, receipt=None):
        tab.role("button", button).first.press("Enter")
        if receipt:
            expect(tab.role("status").filter(has_text=receipt)).to_be_visible()

    tab.open("Guidelines")
    press("To approve 1")
    press("Evidence")
    expect(tab.role("blockquote")).to_contain_text("run the tests with make check")
    tab.assert_markup_is_text()
    press(re.compile("^Approve$"), "Approved")
    assert in_force() == [(LESSON, "running tests")]

    press("In force 1")
    press("Edit")
    text = tab.role("textbox", "What to do")
    expect(text).to_be_focused()
    text.fill(" ")
    press("Save")
    expect(tab.role("alert")).to_be_visible()
    edited = (f"--no-verify is banned when committing. {MARKUP}", "--help")
    text.fill(edited[0])
    tab.role("textbox", "When it applies").fill(edited[1])
    press("Save", "Saved")
    expect(tab.role("button", "Edit")).to_be_focused()
    assert in_force() == [edited]

    press("Forget", "Forgotten")
    assert in_force() == []
    tab.press("Tab")
    tab.press("Enter")
    expect(tab.role("list", "Guidelines")).to_contain_text(edited[0])

    press("Add a guideline")
    text.fill("-y is fine for apt.")
    press("Save", "Added")
    assert in_force() == [("-y is fine for apt.", ""), edited]
    tab.role("searchbox").fill("APT")
    expect(tab.role("list", "Guidelines").get_by_role("listitem")).to_have_count(1)


def every_page_is_legible_and_fits_a_phone(tab, hermes):
    def ink():
        return tab.root.evaluate("tab => getComputedStyle(tab).color")

    def check_pages():
        for name in PAGES:
            tab.open(name)
            assert tab.role("tabpanel").evaluate(FAINT_TEXTS) == []
            assert tab.root.evaluate(OVERFLOWING) == []

    check_pages()
    dark = ink()
    hermes.configure({"dashboard": {"theme": "nous-blue"}})
    tab.page.set_viewport_size(NARROW)
    tab.page.reload()
    wait_for(lambda: ink() != dark, "the light theme")
    check_pages()
    tab.page.set_viewport_size(WIDE)


def each_profile_shows_its_own_data(tab):
    def switch_to(profile):
        tab.page.locator("#hermes-profile-switcher").click()
        tab.page.get_by_role("option", name=profile).click()

    switch_to("disabled")
    expect(tab.role("alert")).to_contain_text("Clew is not enabled in this profile")

    switch_to("fresh")
    advice = ["Hold a chat", "hermes skills browse", "Talk to Hermes", "clew guidelines learn"]
    for name, next_step in zip(PAGES, advice, strict=True):
        tab.open(name)
        expect(tab.root).to_contain_text(next_step)
    tab.open("Routing")
    expect(tab.role("note")).to_contain_text("clew config skills.enabled true")

    # Hermes' own links name no profile.
    tab.page.get_by_role("link", name="Logs").click()
    tab.page.get_by_role("link", name="Clew").click()
    expect(tab.root).to_contain_text("profile ")
    assert "profile fresh" in tab.root.text_content()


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
