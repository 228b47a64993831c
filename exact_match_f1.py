"""Exact Match and token F1 for question answering, as a Hugging Face `evaluate` metric."""

import inspect
import os
import threading
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import datasets
import evaluate
from datasets.utils.filelock import FileLock

if not __package__ and __spec__:
    # Inside a checkout, `import exact_match_f1` finds this script and not the package around it.
    # Acting as that package lets the relative imports below, and those in frontends/, work.
    __path__ = __spec__.submodule_search_locations = [os.path.dirname(os.path.abspath(__file__))]
    __package__ = __name__

# evaluate's loader fetches only the siblings that are named here, so every one is, used or not.
from .extraction import extract
from .extractive import ExtractiveMetrics
from .generative import GenerativeMetrics
from .inputs import RowError, read_groups, read_predictions, read_references
from .no_answer import official_keys
from .normalization import Step
from .one_row import exact_match_score, f1_score, normalize_answer
from .options import Settings, check_options, refuse, resolve
from .presets import PRESETS
from .results import contrast, contrast_notes, run, summarize
from .robust import UNSPACED
from .rows import Rows, Share, concatenate, read_rows
from .scoring import score_rows
from .spans import score_spans
from .trainer import TrainerMetrics
from .uncertainty import interval

__all__ = ["ExactMatchF1", "exact_match_score", "f1_score", "normalize_answer"]

_DESCRIPTION = """\
Exact Match and token F1 for question answering. The default is the official SQuAD v1.1 scorer.
Presets give other benchmarks' official scores, and `robust` suits generated answers in any script.
"""

_CITATION = """\
@inproceedings{rajpurkar-etal-2016-squad,
    title = "{SQ}u{AD}: 100,000+ Questions for Machine Comprehension of Text",
    author = "Rajpurkar, Pranav and Zhang, Jian and Lopyrev, Konstantin and Liang, Percy",
    booktitle = "Proceedings of the 2016 Conference on Empirical Methods in Natural Language
                 Processing",
    year = "2016",
}
"""

_USAGE = f"""
Args:
    predictions: strings, `{{id: text}}`, or records with `id`, `prediction_text` and optionally
        `no_answer_probability`.
    references: per row a string, a list of strings or a SQuAD `answers` value; the same by id
        in a dict; or records with `id` and `answers`.
    preset: one of {", ".join(PRESETS)}.
    language: the answers' language, for the presets that take one.
    normalize: False compares the raw strings.
    lowercase, remove_punctuation, remove_articles, fix_whitespace: switch one step of the
        preset. `remove_articles` may also be "leading".
    regexes_to_ignore: patterns deleted from both sides first.
    tokenize: "words", "characters" or a callable.
    overlap: "multiset" or "set".
    extract: how to find the answer in a prediction: "auto" or another step name, a compiled
        pattern, a callable, or a list of these.
    abstentions: phrases that mean "no answer".
    no_answer_threshold: under squad_v2, a higher probability counts as "no answer".
    metrics: any of exact_match, f1, precision, recall, contains.
    scale: 100 or 1.
    per_example, groups, confidence, signature: add each row's scores, means by label,
        intervals at a level such as 0.95, and one line that records the settings.

Returns:
    exact_match and f1, each from 0 to 100 and unrounded, and whatever the options add.

Examples:
    >>> metric = ExactMatchF1()
    >>> metric.compute(
    ...     predictions=["The Eiffel Tower", "Alexander Bell"],
    ...     references=[["Eiffel Tower", "the tower"], "Alexander Graham Bell"],
    ... )
    {{'exact_match': 50.0, 'f1': 90.0}}
    >>> metric.compute(
    ...     predictions=["<think>Not Bergen.</think> The answer is **Oslo**."],
    ...     references=["Oslo"],
    ...     preset="robust",
    ...     extract="auto",
    ... )
    {{'exact_match': 100.0, 'f1': 100.0, 'extraction_misses': 0}}
"""

_BASE_ARGUMENTS = frozenset(inspect.signature(evaluate.Metric.__init__).parameters) - {"kwargs"}


class ExactMatchF1(evaluate.Metric):
    __doc__ = _DESCRIPTION + _USAGE

    def __init__(self, config_name: str | None = None, *args: Any, **kwargs: Any) -> None:
        base = {name: kwargs.pop(name) for name in _BASE_ARGUMENTS.intersection(kwargs)}
        if config_name not in (None, "default"):
            if kwargs.get("preset") not in (None, config_name):
                raise ValueError(
                    f"Got two presets, {config_name!r} and {kwargs['preset']!r}. Name only one."
                )
            kwargs["preset"] = config_name
        # Combinations are checked later, since a call may still supply or clear an option.
        self._defaults = check_options(kwargs)
        self._resampling_seed: int = base.get("seed") or 0
        self._added = Rows()
        self._lock = threading.Lock()
        super().__init__(config_name, *args, **base)

    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        return evaluate.MetricInfo(
            description=_DESCRIPTION,
            citation=_CITATION,
            inputs_description=_USAGE,
            features=datasets.Features(predictions=text, references=datasets.Sequence(text)),
            license="Apache-2.0",
        )

    def add(self, *, prediction: Any = None, reference: Any = None, **kwargs: Any) -> None:
        """Add one row for the next `compute`."""
        # evaluate.combine passes the one row under the plural names.
        if prediction is None:
            prediction = kwargs.pop("predictions", None)
        if reference is None:
            reference = kwargs.pop("references", None)
        if isinstance(prediction, Mapping) and len(prediction) == 1:  # The form {id: text}.
            self.add_batch(predictions=prediction, references=reference, **kwargs)
        else:
            self.add_batch(predictions=[prediction], references=[reference], **kwargs)

    def add_batch(self, *, predictions: Any = None, references: Any = None, **kwargs: Any) -> None:
        """Add rows for the next `compute`. A rejected batch adds nothing."""
        if kwargs:
            raise TypeError(
                f"Only rows can be added, but got {', '.join(kwargs)}. Pass options to compute."
            )
        batch = self._read(predictions, references)
        with self._lock:
            self._added.extend(batch)

    def reset(self) -> None:
        """Discard the added rows."""
        with self._lock:
            self._added = Rows()

    def compute(
        self, *, predictions: Any = None, references: Any = None, **options: Any
    ) -> dict[str, Any] | None:
        """Score the added rows, then those given here. Processes other than the first get None.

        Success clears the added rows, and failure keeps them.
        """
        groups = options.pop("groups", None)
        settings = resolve(self._defaults | options)
        labels = None if groups is None else read_groups(groups)
        nothing_given = predictions is None and references is None
        passed = Rows() if nothing_given else self._read(predictions, references)
        with self._lock:
            shares = [Share(self._added, passed, labels)]
            self._added = Rows()
        try:
            if self.num_process > 1:
                shares = self._gather(shares[0])
            return self._score(shares, settings) if shares else None
        except BaseException as error:
            if isinstance(error, RowError) and any(share.added for share in shares):
                error.problem += " The rows added earlier are kept; reset() discards them."
            with self._lock:
                self._added = concatenate([*(share.added for share in shares), self._added])
            raise

    def compare(
        self, *, baseline: Any, candidate: Any, references: Any, **options: Any
    ) -> dict[str, Any]:
        """Score two systems on the same references, with a paired interval and a p-value.

        Differences are candidate minus baseline. The added rows play no part.
        """
        refuse(options, ("per_example", "groups"), "compare reports on whole systems")
        options.pop("groups", None)
        settings = resolve(self._defaults | options)
        gold = read_references(references)
        before = run(Rows(read_predictions(baseline, "baseline"), gold), settings)
        after = run(Rows(read_predictions(candidate, "candidate"), gold), settings)
        for note in contrast_notes(before, after):
            warnings.warn(note, stacklevel=2)
        return contrast(before, after, self._resampling_seed)

    def for_trainer(
        self, tokenizer: Any, references: Any = None, **options: Any
    ) -> Callable[..., dict[str, float]]:
        """Return a `compute_metrics` for generated token ids.

        `references` are the original gold answers, in the evaluation set's order. Without them
        the labels are decoded.
        """
        options = self._trainer_options(options)
        return GenerativeMetrics(tokenizer, references, options, self._resampling_seed)

    def for_extractive_trainer(
        self, examples: Any, features: Any, *, max_answer_length: int = 30, **options: Any
    ) -> Callable[..., dict[str, float]]:
        """Return a `compute_metrics` for start and end logits.

        `examples` has `id`, `context` and `answers`. `features` has `example_id` and
        `offset_mapping`, which is None outside the passage.
        """
        options = self._trainer_options(options)
        seed = self._resampling_seed
        return ExtractiveMetrics(examples, features, max_answer_length, options, seed)

    def _trainer_options(self, options: dict[str, Any]) -> dict[str, Any]:
        # These two defaults shape the result of compute, and Trainer can take only numbers.
        return self._defaults | {"per_example": None, "signature": None} | options

    def _read(self, predictions: Any, references: Any) -> Rows:
        try:
            return read_rows(predictions, references)
        except RowError as error:
            error.earlier = len(self)
            raise

    def _score(self, shares: list[Share], settings: Settings) -> dict[str, Any]:
        done = run(concatenate([rows for s in shares for rows in (s.added, s.passed)]), settings)
        groups = shares[0].groups
        if groups is not None and len(groups) != len(done.table.ids):
            groups = [label for share in shares for label in share.groups or ()]
        result = summarize(done, groups, self._resampling_seed)
        done.warn(stacklevel=3)
        return result

    def _gather(self, share: Share) -> list[Share]:
        """Pass this process's rows through evaluate's files. The first process gets them all."""
        dumped = self._exchange("rows", share.dump())
        # This acts as a barrier: no process gets through it until the first has read the rows, so
        # none can overwrite them by going on to its next compute.
        self._exchange("read", "")
        return list(map(Share.load, dumped))

    def _exchange(self, name: str, text: str) -> list[str]:
        # A new instance keeps files and locks out of this one.
        courier: Any = type(self)(
            num_process=self.num_process,
            process_id=self.process_id,
            cache_dir=self._data_dir_root,
            experiment_id=f"{self.experiment_id}-{self.config_name}-{name}",
            timeout=self.timeout,
        )
        courier._compute = dict
        try:
            evaluate.Metric.add_batch(courier, predictions=[text], references=[[""]])
            gathered = evaluate.Metric.compute(courier)
        finally:
            courier.__del__()  # Releases the locks now, even after a time-out.
        return [] if gathered is None else list(gathered["predictions"])

    def _check_rendez_vous(self) -> None:
        # The base class sees that the first process has come by trying to take its lock. Two that
        # try at once mistake each other for it, and the job times out, so they take turns.
        turn = os.path.join(self.data_dir, f"{self.experiment_id}-{self.num_process}-turn.lock")
        with FileLock(turn, timeout=self.timeout):
            super()._check_rendez_vous()

    def _compute(self, *, predictions: Any = None, references: Any = None, **options: Any) -> Any:
        """The base class's hook, for code that calls it directly."""
        alone = type(self)(seed=self._resampling_seed, **self._defaults)
        return alone.compute(predictions=predictions, references=references, **options)

    def _build_data_dir(self) -> str:
        # One process writes nothing, so it also works where the cache is read-only.
        return super()._build_data_dir() if self.num_process > 1 else self._data_dir_root

    def __len__(self) -> int:
        return len(self._added.references.values)

    def __getstate__(self) -> dict[str, Any]:
        # The base class binds copies of three methods to each instance.
        unpicklable = ("_lock", "add", "add_batch", "compute")
        return {name: value for name, value in vars(self).items() if name not in unpicklable}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())
