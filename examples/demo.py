"""Prints what a multi-task model finds in sentences that it has not seen."""

import sys

import kanjo

POSTS = [
    "新しい靴は最高だけど雨がつらい",
    "来週の温泉旅行、今から楽しみで仕方ない！",
    "また電車が止まってる。いい加減にしてほしい",
    "夜中に変な物音がして怖くて眠れなかった",
    "この店のカレーは美味しいのに、接客が残念だった",
]


def describe(estimates):
    emotions = [f"{name} {each['level']}" for name, each in estimates.items() if name != "polarity" and each["level"]]
    return f"polarity {estimates['polarity']['level']:+d}  {', '.join(emotions)}"


for result in kanjo.pipeline(sys.argv[1])(POSTS):
    print(f"\n{result['text']}")
    for view in ("writer", "reader"):
        print(f"  {view}  {describe(result[view])}")
    for aspect in result["aspects"]:
        print(f"  「{aspect['term']}」  {describe(aspect['labels'])}")
print(
    "\nThis model learnt from a few hundred model-written posts. For a real one, train on WRIME (CC BY-NC-ND 4.0):\n"
    "  .venv/bin/accelerate launch train.py --data wrime-ver2 --output_dir runs/wrime"
)
