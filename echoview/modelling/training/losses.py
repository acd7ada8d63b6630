"""A classifier's loss and uncertainty, in torch. `echo.evidence` is the same sum in numpy."""

from torch import Tensor
from torch.nn import functional

from echoview.echo.evidence import Head

_LABEL_SMOOTHING = 0.05


def loss_and_uncertainty(logits: Tensor, labels: Tensor, head: Head) -> tuple[Tensor, Tensor]:
    logits, classes = logits.float(), logits.shape[1]
    if head.kind != "evidential":
        loss = functional.cross_entropy(logits, labels, label_smoothing=_LABEL_SMOOTHING)
        return loss, 1 - logits.detach().softmax(dim=1).amax(dim=1)
    alpha = functional.softplus(logits) + head.prior
    strength = alpha.sum(dim=1, keepdim=True)
    error = alpha / strength - functional.one_hot(labels, classes)  # Eq. 2; Re-EDL has no KL term
    return error.square().sum(dim=1).mean(), head.prior * classes / strength.detach()[:, 0]
