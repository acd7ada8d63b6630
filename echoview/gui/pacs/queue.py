"""The sending queue: what waits, and what a PACS accepted or refused."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from echoview.catalogue.rows import Row
from echoview.gui.pacs.dispatcher import Dispatcher
from echoview.gui.pacs.shared import Table, side_button
from echoview.gui.widgets import column, row
from echoview.network.deliveries import Delivery
from echoview.network.receipts import State

_EMPTY = "Nothing has been sent. Finalise a report, and choose PACS, Send the final report."


class QueueDialog(QDialog):
    def __init__(self, dispatcher: Dispatcher, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Sending queue")
        self._dispatcher = dispatcher
        self.table = Table[tuple[Delivery, Row]](
            {
                "Patient": (lambda it: it[1]["title"], 170),
                "ID": (lambda it: it[1]["identifier"], 110),
                "Report": (lambda it: f"{it[1]['recorded_at'][:10]}, version {it[0].version}", 175),
                "To": (lambda it: it[0].node, 130),
                "Queued": (lambda it: f"{it[0].queued_at:%Y-%m-%d %H:%M}", 140),
                "State": (lambda it: it[0].standing, 200),
            }
        )
        self.details = QPlainTextEdit(readOnly=True, placeholderText=_EMPTY)
        self.details.setFixedHeight(170)
        self.retry = side_button("Try again now", partial(self._change, Delivery.again))
        self.withdraw = side_button("Withdraw", partial(self._change, Delivery.withdrawn))
        buttons = row(self.retry, self.withdraw, None, side_button("Close", self.reject))
        self.setLayout(column(self.table, self.details, buttons, margin=14))
        self.resize(1020, 520)
        self.table.itemSelectionChanged.connect(self._follow)
        dispatcher.changed.connect(self._fill)
        dispatcher.look()
        self._fill()

    def _fill(self) -> None:
        queue = self._dispatcher.queue
        shown = self.table.current or next(iter(queue), None)
        self.table.fill(queue, lambda it: bool(shown and it[0].id == shown[0].id))
        self._follow()

    def _follow(self) -> None:
        delivery = self.table.current[0] if self.table.current else None
        self.retry.setEnabled(bool(delivery and delivery.state != State.ACCEPTED))
        self.withdraw.setEnabled(
            bool(delivery and delivery.state in (State.WAITING, State.REFUSED))
        )
        self.details.setPlainText("\n".join(_lines(delivery)) if delivery else "")

    def _change(self, change: Callable[[Delivery], Delivery]) -> None:
        if self.table.current:
            self._dispatcher.update(self.table.current[0].id, change)


def _lines(delivery: Delivery) -> list[str]:
    lines = [delivery.summary]
    if delivery.tried_at:
        later = f" The next try is at {delivery.next_try:%H:%M:%S}." * (
            delivery.state == State.WAITING
        )
        lines.append(f"Last tried at {delivery.tried_at:%Y-%m-%d %H:%M:%S}.{later}")
    lines.append("")
    for name, receipt in delivery.receipts.items():
        waiting = receipt.state == State.WAITING
        told = waiting and receipt.reason == delivery.reason
        lines.append(
            f"{name}: {'not sent' if waiting else receipt.state}. {receipt.reason * (not told)}"
        )
    return lines
