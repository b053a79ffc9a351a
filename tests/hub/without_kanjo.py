"""Run by the tests: loads models as someone with only transformers would, and prints their results."""

import json
import sys

sys.modules["kanjo"] = None

from transformers import AutoModel, AutoProcessor, pipeline  # noqa: E402

job = json.load(sys.stdin)
results = {}
for name in job["models"]:
    analyze = pipeline("emotion-intensity", model=name, trust_remote_code=True)
    model = AutoModel.from_pretrained(name, trust_remote_code=True)
    processor = AutoProcessor.from_pretrained(name, trust_remote_code=True)
    posts = job["posts"][: 1 if model.config.aspect_encoding == "instruction" else None]
    batch = processor(posts, return_tensors="pt")
    results[name] = [analyze(posts), processor.decode(model(**batch), batch)]
analyze.save_pretrained(job["saved_again"])
results["saved again"] = pipeline("emotion-intensity", model=job["saved_again"], trust_remote_code=True)(posts)
print(json.dumps(results))
exec(job["example"])
