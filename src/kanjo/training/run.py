"""A training run, from files to a saved model."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from peft import PeftModel
from transformers import TrainingArguments, set_seed

from kanjo.datasets_scripts.corpus import Corpus, count_levels, load_corpus
from kanjo.datasets_scripts.records import Record
from kanjo.datasets_scripts.writers import Writers, summarise_histories
from kanjo.evaluation.run import evaluate
from kanjo.evaluation.scores import Scores
from kanjo.hub.model_files import save_model
from kanjo.modeling.backbones import is_bag_of_words, is_decoder
from kanjo.modeling.configuration import BIAS_FUSIONS
from kanjo.modeling.examples import Example
from kanjo.modeling.pipeline import EmotionIntensityPipeline
from kanjo.modeling.targets import ASPECTS

from .arguments import build_arguments
from .collapse import TRIAL_STEPS, UselessModelError, check_for_collapse, check_for_divergence
from .cut_points import smoothed_frequencies
from .dev_metrics import Counts
from .fingerprint import run_fingerprint
from .finishing import describe_run, finish_heads
from .fitting import Fitted, fit
from .frozen_layers import freeze_lower_layers
from .options import TrainOptions
from .output_folder import OutputFolder
from .personality import fit_personality, population_mean
from .preparation import backbone_config, build_model, count_frozen_layers, switch_off_dropout, with_lora
from .recipes import Recipe, choose_recipe
from .selection import Selection, select
from .writer_habits import add_label_offsets

logger = logging.getLogger(__name__)


def _join_writers(selection: Selection, processor: Any, fusion: str) -> Selection:
    histories = summarise_histories(selection.history, processor.writer_heads) if fusion in BIAS_FUSIONS else {}
    writers = Writers(selection.profiles.by_writer if selection.profiles else {}, histories)

    def joined(records: Sequence[Record]) -> list[Record]:
        return [writers.join({k: v for k, v in r.items() if k not in ("personality", "history")}) for r in records]

    return replace(selection, train=joined(selection.train), dev=joined(selection.dev), test=joined(selection.test))


def _encode(processor: Any, records: Sequence[Record], task: str) -> list[Example]:
    if task == "aspect":
        records = [
            {**record, ASPECTS: [aspect]} for record in records for aspect in record[ASPECTS] if aspect["labels"]
        ]
    examples: list[Example] = processor.encode(records, with_labels=True)
    return examples


def _recipe_and_arguments(options: TrainOptions, selection: Selection, source: Any) -> tuple[Recipe, TrainingArguments]:
    recipe = choose_recipe(
        options.recipe,
        options.task,
        posts=len(selection.train),
        is_bow=is_bag_of_words(source),
        is_decoder=is_decoder(source),
        lora=bool(options.lora),
    )
    units = sum(len(record[ASPECTS]) if options.task == "aspect" else 1 for record in selection.train)
    return recipe, build_arguments(options.output_dir, recipe.arguments(units), options.overrides)


def _prepare_to_learn(
    model: Any, options: TrainOptions, recipe: Recipe, selection: Selection, train: Sequence[Example]
) -> Any:
    if selection.profiles:
        fit_personality(model, selection.profiles, selection.train, options.personality_scale)
    if options.fusion in BIAS_FUSIONS:
        biases = {example.record.get("writer_id"): example.arrays["emotional_bias"] for example in train}
        model.mean_bias.copy_(population_mean(list(biases.values())))
    if recipe.discounts_habits and "writer" in selection.targets and not hasattr(model, "fusion"):
        add_label_offsets(train, model.config)
    if not recipe.backbone_dropout:
        switch_off_dropout(model.backbone)
    if not options.train_embeddings and not is_bag_of_words(model.config):
        # A batch touches a few hundred of up to 250,000 rows, yet Adam would update them all.
        model.get_input_embeddings().requires_grad_(False)
    freeze_lower_layers(model.backbone, options.frozen_layers or 0)
    return with_lora(model) if options.lora else model


def _finish(
    model: Any,
    processor: Any,
    fitted: Fitted,
    recipe: Recipe,
    counts: Counts,
    options: TrainOptions,
    may_collapse: bool,
) -> None:
    was_cut_short = bool(options.overrides.keys() & {"max_steps", "num_train_epochs"})
    is_trial = was_cut_short and fitted.trainer.state.global_step < TRIAL_STEPS
    must_vary = not may_collapse and not fitted.finds_terms
    check_for_divergence(model, fitted.rated.values())
    if must_vary:
        # Later, the n-grams would hide a backbone that has collapsed.
        check_for_collapse(fitted.rated.values(), counts, is_trial)
    rated = finish_heads(model, processor, fitted, recipe, counts)
    if must_vary and (constant := check_for_collapse(rated, counts, is_trial)):
        logger.warning("Every post that was tried gets one and the same level for %s", ", ".join(constant))


def train(options: TrainOptions, corpus: Corpus | None = None, may_collapse: bool = False) -> dict[str, Scores] | None:
    """Train and save a model, and return its scores by split. Only the main process saves and returns.

    `may_collapse` is for experiments, in which a constant model is a result like any other.
    """
    folder = OutputFolder(options.output_dir, options.overwrite)
    folder.check()
    corpus = corpus or load_corpus(options.data, options.reading)
    selection = select(options, corpus)
    logger.info("%d train and %d dev posts", len(selection.train), len(selection.dev))
    fingerprint = run_fingerprint(options, (*selection.train, *selection.dev, *selection.history), selection.profiles)
    resume_from = folder.checkpoint_to_resume(fingerprint, options.overrides.get("resume_from_checkpoint"))

    source = backbone_config(options.backbone)
    options = replace(options, lora=is_decoder(source) if options.lora is None else options.lora)
    recipe, arguments = _recipe_and_arguments(options, selection, source)
    set_seed(arguments.seed)
    model, processor = build_model(options, recipe, selection, on_cpu=arguments.device.type == "cpu")
    options = replace(options, frozen_layers=count_frozen_layers(options, recipe, model.backbone))
    selection = _join_writers(selection, processor, options.fusion)
    examples = _encode(processor, selection.train, options.task), _encode(processor, selection.dev, options.task)
    counts = count_levels(selection.train, [*processor.post_heads, *processor.aspect_heads])
    model.config.frequencies = smoothed_frequencies(counts)
    cut_counts = counts if recipe.fits_cut_points else {}
    model.predicts_in_bf16 = arguments.bf16
    model = _prepare_to_learn(model, options, recipe, selection, examples[0])

    with arguments.main_process_first(local=False):
        if arguments.should_save:
            folder.begin(fingerprint, resume_from)
    fitted = fit(
        model,
        processor,
        examples,
        recipe=recipe,
        arguments=arguments,
        counts=cut_counts,
        patience=options.patience,
        frozen_layers=options.frozen_layers or 0,
        resume_from=resume_from,
    )
    trainer = fitted.trainer
    weights = trainer.accelerator.get_state_dict(trainer.model_wrapped) if trainer.is_fsdp_enabled else None
    trainer.accelerator.end_training()
    if not arguments.should_save:
        return None

    if weights is None:
        model = trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False)
    else:
        # FSDP leaves each process a shard, so the gathered weights go into a fresh model.
        model = build_model(options, recipe, selection, on_cpu=True)[0]
        model.config.frequencies = smoothed_frequencies(counts)
        model = with_lora(model) if options.lora else model
        model.load_state_dict(weights)
        model.to(arguments.device)
    model = model.merge_and_unload() if isinstance(model, PeftModel) else model
    scored = {"dev": selection.dev, **({"test": selection.test} if arguments.do_predict and selection.test else {})}
    try:
        _finish(model.eval(), processor, fitted, recipe, cut_counts, options, may_collapse)
    except UselessModelError:
        folder.abandon()
        raise
    # Scored through the pipeline that users get.
    analyze = EmotionIntensityPipeline(model, processor=processor, device=model.device)
    results = {name: evaluate(analyze, records) for name, records in scored.items()}
    model.config.provenance = describe_run(options, corpus, selection, source, trainer, results)
    with folder.finishing() as staging:
        save_model(staging, model, processor)
    logger.info("Saved the model in %s", options.output_dir)
    return results
