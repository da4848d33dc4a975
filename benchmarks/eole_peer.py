"""Eole, tuned for a small network on a CPU."""

import json
import re
import shutil
from pathlib import Path
from statistics import median

import sentencepiece
from harness import Timed, has_gpu, peer, timed, write_lines

from tandem_mt.corpus.lines import read_lines

PIECES = 3000  # For each language
BATCH_TOKENS = 1150  # With padding; about 1,000 real target tokens
NETWORKS = {
    "transformer": {
        "architecture": "transformer",
        "hidden_size": 128,
        "heads": 4,
        "transformer_ff": 384,
        "encoder": {"layers": 3},
        "decoder": {"layers": 2},
        "embeddings": {"word_vec_size": 128, "position_encoding_type": "SinusoidalInterleaved"},
    },
    "lstm": {
        "architecture": "custom",
        "hidden_size": 256,
        "input_feed": 0,  # As in Tandem, and much faster
        "encoder": {"encoder_type": "brnn", "layers": 2},
        "decoder": {"decoder_type": "rnn", "layers": 2, "global_attention": "dot"},
        "embeddings": {"word_vec_size": 256},
    },
}
# Tandem sets the same for itself: large tensors stay in the process instead of faulting in again at each step.
ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": "4000000000", "MALLOC_TRIM_THRESHOLD_": "4000000000"}


class Eole:
    def __init__(self, peers: Path, work: Path, train: list[Path]) -> None:
        """Its subwords and vocabulary are made here, and that time is not held against it."""
        self._command = peer(peers / "eole", "torch==2.13.0", "eole==0.6.4", "aiohttp") / "eole"
        self._work = work
        work.mkdir(exist_ok=True)
        self._segmenters = []
        for side, path in zip(("src", "tgt"), train, strict=True):
            lines = read_lines(path)
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=iter(lines),
                model_prefix=work / side,
                vocab_size=PIECES,
                model_type="bpe",
                character_coverage=1.0,
                minloglevel=2,
            )
            segmenter = sentencepiece.SentencePieceProcessor(str(work / f"{side}.model"))
            write_lines(work / f"train.{side}", [" ".join(pieces) for pieces in segmenter.encode(lines, out_type=str)])
            write_lines(work / f"vocab.{side}", [f"{segmenter.id_to_piece(i)}\t1" for i in range(3, PIECES)])
            self._segmenters.append(segmenter)

    def train(self, network: str, steps: int, precision: str) -> Timed:
        work = self._work
        shutil.rmtree(work / "model", ignore_errors=True)
        config = {
            "seed": 1,
            "src_vocab": str(work / "vocab.src"),
            "tgt_vocab": str(work / "vocab.tgt"),
            "data": {"corpus": {"path_src": str(work / "train.src"), "path_tgt": str(work / "train.tgt")}},
            "report_every": 25,
            "model": NETWORKS[network] | {"share_decoder_embeddings": True},
            "training": {
                "model_path": str(work / "model"),
                "train_steps": steps,
                "save_checkpoint_steps": steps,
                "batch_type": "tokens",
                "batch_size": BATCH_TOKENS,
                "bucket_size": 29_000,
                "normalization": "tokens",
                "optim": "adam",
                "adam_beta2": 0.98,
                "learning_rate": 0.003,
                "decay_method": "cosine",
                "warmup_steps": min(200, steps // 2),
                "max_grad_norm": 1,
                "label_smoothing": 0.1,
                "dropout": [0.1],
                "attention_dropout": [0.0],
                "param_init_method": "normal",
                "param_init": 0.05,
                "compute_dtype": precision,
                "self_attn_backend": "pytorch",
                "num_workers": 0,
                "gpu_ranks": [0] if has_gpu() else [],
                "log_attention_entropy": False,
            },
        }
        (work / "train.yaml").write_text(json.dumps(config))
        return timed(self._command, "train", "-config", work / "train.yaml", environment=ALLOCATOR)

    def translate_greedily(self, source: Path) -> Path:
        work, (first, second) = self._work, self._segmenters
        write_lines(work / "test.src", [" ".join(pieces) for pieces in first.encode(read_lines(source), out_type=str)])
        timed(
            *(self._command, "predict", "-model_path", work / "model", "-src", work / "test.src"),
            *("-output", work / "test.pieces", "-beam_size", 1, "-max_length", 80, "-self_attn_backend", "pytorch"),
            *("-compute_dtype", "fp32"),
        )
        return write_lines(
            work / "test.out", [second.decode(line.split()) for line in read_lines(work / "test.pieces")]
        )


def tokens_per_second(run: Timed) -> float:
    """Target tokens, by Eole's own reports."""
    return median(float(speed) for speed in re.findall(r"/ *(\d+) tok/s", run.log + run.output))
