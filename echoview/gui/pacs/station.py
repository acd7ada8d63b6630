"""The settings of EchoView's own end: its title, its receiver and its certificate."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from echoview.gui.pacs.shared import file_row, number_field, path_in
from echoview.gui.widgets import column, label, row
from echoview.network.nodes import Station

_ADVICE = (
    "On 127.0.0.1 only this computer can send. For a scanner, give this computer's own address, "
    "or 0.0.0.0 for all of them; then only the listed nodes are let in."
)


class StationPage(QWidget):
    def __init__(self, saved: Station) -> None:
        super().__init__()
        self._saved = saved
        self.receiving = QCheckBox("&Receive while the window is open")
        self.tls = QCheckBox("Senders must use &TLS")
        self.receiving.setChecked(saved.receiving)
        self.tls.setChecked(saved.tls)
        self.title, self.host = QLineEdit(saved.title), QLineEdit(saved.host)
        self.port = number_field(saved.port, 1, 65535)
        self._files = {
            name: QLineEdit(getattr(saved, name)) for name in ("certificate", "key", "trusted")
        }
        self._limits = {
            "max_mb": number_field(saved.max_mb, 1, 8000, " MB a file"),
            "max_associations": number_field(saved.max_associations, 1, 64, " senders at once"),
            "idle_s": number_field(saved.idle_s, 1, 86400, " s of silence"),
        }
        form = QFormLayout()
        self.setLayout(column(form, None))
        form.addRow("", self.receiving)
        form.addRow("EchoView's AE title", self.title)
        form.addRow("Listen on", row(self.host, label("port"), self.port))
        form.addRow(label(_ADVICE, "muted", wrap=True))
        form.addRow("At most", row(*self._limits.values()))
        form.addRow("", self.tls)
        certificate, key, trusted = self._files.values()
        form.addRow("Own certificate", file_row(certificate, "Also shown to a PACS that asks"))
        form.addRow("Its key", file_row(key, "In the certificate's file"))
        form.addRow("Trust for senders", file_row(trusted, "Senders need no certificate"))

    def typed(self) -> Station:
        return replace(
            self._saved,
            title=self.title.text().strip(),
            receiving=self.receiving.isChecked(),
            host=self.host.text().strip().strip("[]"),
            port=self.port.value(),
            tls=self.tls.isChecked(),
            **{name: path_in(field) for name, field in self._files.items()},  # type: ignore[arg-type]
            **{name: field.value() for name, field in self._limits.items()},  # type: ignore[arg-type]
        )
