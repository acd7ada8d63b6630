"""The ONSD paper's frame scorer: an encoder, a bidirectional LSTM and a score a frame."""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from echoview.errors import ModelError
from echoview.nets.checkpoints import read_checkpoint, renamed
from echoview.nets.network import Graph, Network
from echoview.nets.sheath import MOBILENET, RESNET, OcularEncoder

HIDDEN = 128
ENCODER_NAMES = {
    RESNET: "shipped",
    MOBILENET: MOBILENET,
}  # a segmenter's backbone, as cards name it
_DINOV2_NAMES = {
    r"^embeddings\.": "",
    "position_embeddings": "pos_embed",
    r"patch_embeddings\.projection": "patch_embed.proj",
    r"encoder\.layer": "blocks",
    r"attention\.attention": "attn",
    r"attention\.output\.dense": "attn.proj",
    r"layer_scale(\d)\.lambda1": r"ls\1.gamma",
    "^layernorm": "norm",
}


class TokenMean(nn.Module):
    """A vision transformer's mean patch token, after its final norm."""

    def __init__(self, name: str, size: int) -> None:
        super().__init__()
        import timm  # slow to import, and the shipped encoder does without it
        from timm.models.beit import Beit

        self.transformer: Any
        if name == "usfm":
            self.transformer = Beit(
                num_classes=0,
                global_pool="token",
                use_abs_pos_emb=False,
                use_shared_rel_pos_bias=True,
                init_values=0.1,
            )
        else:
            self.transformer = timm.create_model("vit_small_patch14_dinov2", img_size=size)
        self.width: int = self.transformer.embed_dim

    def forward(self, frames: Tensor) -> Tensor:
        tokens: Tensor = self.transformer.forward_features(frames)
        return tokens[:, 1:].mean(dim=1)

    def load_usfm(self, path: Path) -> None:
        """Extra tensors such as `mask_token` are ignored; a missing one is an error."""
        self._load(read_checkpoint(path), f"{path.name} is not a USFM file")

    def load_dinov2(self) -> None:
        """Meta's file names its tensors for `transformers`, and is laid out for 518 pixels."""
        from huggingface_hub import hf_hub_download
        from timm.layers import resample_abs_pos_embed

        try:
            stored = load_file(hf_hub_download("facebook/dinov2-small", "model.safetensors"))
        except OSError as error:
            raise ModelError(f"DINOv2 cannot be downloaded: {error}") from error
        stored = renamed(stored, _DINOV2_NAMES)
        for name in [name for name in stored if ".query." in name]:
            parts = [stored[name.replace("query", part)] for part in ("query", "key", "value")]
            stored[name.replace("query", "qkv")] = torch.cat(parts)
        grid = self.transformer.patch_embed.grid_size
        stored["pos_embed"] = resample_abs_pos_embed(stored["pos_embed"], grid)
        self._load(stored, "The download is not DINOv2")

    def _load(self, stored: dict[str, Tensor], complaint: str) -> None:
        wanted = self.transformer.state_dict()
        for name, tensor in wanted.items():
            if name not in stored or stored[name].shape != tensor.shape:
                raise ModelError(f"{complaint}: '{name}' is missing or has another shape.")
        self.transformer.load_state_dict({name: stored[name] for name in wanted})


class ScoreHead(nn.Module):
    def __init__(self, width: int, *, lstm: bool) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, HIDDEN, batch_first=True, bidirectional=True) if lstm else None
        self.output = nn.Linear(2 * HIDDEN if lstm else width, 1)
        # Encoders differ in the scale of their features; fixed statistics even that out.
        self.mean, self.deviation = nn.Buffer(torch.zeros(width)), nn.Buffer(torch.ones(width))

    def standardise_by(self, features: Tensor) -> None:
        self.mean.copy_(features.mean(dim=0))
        self.deviation.copy_(features.std(dim=0, correction=0) + 1e-3)

    def forward(self, features: Tensor, lengths: Tensor | None = None) -> Tensor:
        """(sweeps, frames, width) to logits. Packing keeps the backward pass off the padding."""
        features = (features - self.mean) / self.deviation
        if self.lstm and lengths is not None:
            packed = pack_padded_sequence(features, lengths, batch_first=True, enforce_sorted=False)
            features = pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0]
        elif self.lstm:
            features = self.lstm(features)[0]
        logits: Tensor = self.output(features)
        return logits[..., 0]


class Scorer(Network):
    def __init__(
        self, *, size: int, encoder: str, lstm: bool = True, both_ways: bool = False
    ) -> None:
        """`both_ways` scores a sweep backwards too, so that its direction changes nothing."""
        super().__init__()
        self._size, self._both_ways = size, both_ways
        backbone = {name: backbone for backbone, name in ENCODER_NAMES.items()}.get(encoder)
        self.encoder = OcularEncoder(backbone) if backbone else TokenMean(encoder, size)
        self.head = ScoreHead(self.encoder.width, lstm=lstm)

    def encode(self, frames: Tensor) -> Tensor:
        features: Tensor = self.encoder(frames)
        return features

    def score(self, features: Tensor) -> Tensor:
        logits = self.head(features)
        if self._both_ways:
            logits = (logits + self.head(features.flip(1)).flip(1)) / 2
        return torch.sigmoid(logits)

    def graphs(self) -> dict[str, Graph]:
        return {
            "encode": self.part(self.encode, (3, self._size, self._size)),
            "score": self.part(self.score, (7, self.encoder.width), any_length=True),
        }
