from helpers import SHOES
from playwright.sync_api import expect

import kanjo


def test_a_post_is_drawn_and_adapts_to_own_labels(serve, visit, trained):
    model = trained("bert", "--task multitask --recipe paper")
    page = visit(serve("--model", model).url)
    post = f"😀<b>{SHOES}"
    page.fill("#text", post)
    page.fill("#terms", "雨　靴")
    expect(page.locator("#marked mark")).to_have_text(["靴", "雨"])
    expect(page.locator("#marked")).to_have_text(post)
    expect(page.locator("#writer g")).to_have_count(8)
    before = kanjo.pipeline(model)({"text": post, "aspects": []})["writer"]["anger"]["score"]
    anger = page.locator('#writer g[data-target="anger"] + text + text')
    expect(anger).to_contain_text(f"({before:.2f})")
    for count, text in enumerate(("電車が遅い", "会社に行く", "猫が鳴く"), 1):
        page.fill("#own-text", text)
        page.click('#own-labels [data-target="anger"] [data-level="3"]')
        page.click("#own-add")
        expect(page.locator("#history li")).to_have_count(count)
    page.reload()
    page.fill("#text", post)
    expect(anger).to_contain_text(f"({before:.2f} → ")
    assert float(anger.text_content().split("→")[1].strip(" )")) > before + 0.2
    page.fill("#terms", "傘")
    expect(page.locator("#try-warning")).to_contain_text("does not occur")
