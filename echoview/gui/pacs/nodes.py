"""The settings' list of nodes, and the form for one."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QLabel, QLineEdit, QWidget

from echoview.gui.pacs.shared import Calls, Table, file_row, number_field, path_in, side_button
from echoview.gui.widgets import Choice, column, dialog_buttons, label, open_dialog, row
from echoview.gui.work.lane import Job
from echoview.network.nodes import Network, NetworkError, Node, Retrieval, Role, Station

_ROLES = {Role.PACS.value: "PACS", Role.SCANNER.value: "Scanner"}
_RETRIEVALS = {
    Retrieval.GET.value: "C-GET",
    Retrieval.MOVE.value: "C-MOVE (the PACS must know EchoView's address)",
}


class Tester:
    """Calls a node, and says in `result` how that went."""

    def __init__(self, calls: Calls, station: Callable[[], Station]) -> None:
        self._calls, self._station = calls, station
        self.result: QLabel = label(wrap=True)
        self._job: Job | None = None

    def test(self, node: Node) -> None:
        station = self._station()

        def call(job: Job) -> str:
            from echoview.network.calling import Route, echo

            echo(Route(station.checked(), node.checked(), lambda: job.cancelled))
            return f"✓ {node} answers{' over TLS' * node.tls}."

        self.cancel()
        self.result.setText(f"Calling {node}…")
        self._job = self._calls.submit(call, self.result.setText, self.fail)

    def fail(self, message: str) -> None:
        self.result.setText(f"✗ {message}")

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()
        self.result.clear()


class NodeDialog(QDialog):
    def __init__(
        self, node: Node, keep: Callable[[Node], object], tester: Tester, parent: QWidget
    ) -> None:
        """`keep` may refuse, with a NetworkError."""
        super().__init__(parent)
        self.setWindowTitle("Edit a node" if node.id else "Add a node")
        self._node, self._keep, self.tester = node, keep, tester
        self.name = QLineEdit(node.name, placeholderText="Optional", maxLength=40)
        self.title, self.host = QLineEdit(node.title), QLineEdit(node.host)
        self.port = number_field(node.port, 0, 65535)
        self.port.setSpecialValueText("None")
        self.role = Choice(_ROLES, lambda _: self._follow())
        self.retrieval = Choice(_RETRIEVALS, lambda _: None)
        self.role.show_value(str(node.role))
        self.retrieval.show_value(str(node.retrieval))
        self.tls, self.trusted = QCheckBox("Use &TLS"), QLineEdit(node.trusted)
        self.tls.setChecked(node.tls)
        self.tls.toggled.connect(self._follow)
        self._form = form = QFormLayout()
        form.addRow("Name", self.name)
        form.addRow("Kind", self.role)
        form.addRow("AE title", self.title)
        form.addRow("Host", self.host)
        form.addRow("Port", self.port)
        form.addRow("Fetch by", self.retrieval)
        form.addRow("", self.tls)
        self._trusted_row = file_row(self.trusted, "The system's authorities")
        form.addRow("Trust", self._trusted_row)
        self.test = side_button("Test", lambda: tester.test(self._typed()))
        buttons = row(self.test, None, dialog_buttons(self, "OK"))
        self.setLayout(column(form, tester.result, None, buttons, margin=14))
        self.resize(500, 400)
        self.finished.connect(lambda: tester.cancel())
        self._follow()

    def accept(self) -> None:
        try:
            self._keep(self._typed())
        except NetworkError as error:
            self.tester.fail(str(error))
        else:
            super().accept()

    def _typed(self) -> Node:
        return replace(
            self._node,
            name=self.name.text().strip(),
            title=self.title.text().strip(),
            host=self.host.text().strip().strip("[]"),
            port=self.port.value(),
            role=self.role.currentData(),
            retrieval=self.retrieval.currentData(),
            tls=self.tls.isChecked(),
            trusted=path_in(self.trusted),
        )

    def _follow(self) -> None:
        self._form.setRowVisible(self.retrieval, self.role.currentData() == Role.PACS)
        self._form.setRowVisible(self._trusted_row, self.tls.isChecked())


class NodesPage(QWidget):
    def __init__(self, network: Network, station: Callable[[], Station], window: QWidget) -> None:
        super().__init__()
        self.network, self._station, self._calls = network, station, Calls.of(window)
        self.tester = Tester(self._calls, station)
        self.table = Table[Node](
            {
                "Name": (lambda node: node.name, 150),
                "Address": (lambda node: node.address, 260),
                "Kind": (lambda node: _ROLES.get(node.role), 80),
                "TLS": (lambda node: "Yes" if node.tls else "No", 40),
            }
        )
        self.add = side_button("Add…", lambda: self._edit(Node("", "", 104)))
        self.edit = side_button("Edit…", lambda: self._edit(self._current))
        self.remove = side_button("Remove", lambda: self._show(self.network.without(self._current)))
        self.test = side_button("Test", lambda: self.tester.test(self._current))
        advice = "A PACS can be searched and sent to. Any node listed here may send to EchoView."
        buttons = row(self.add, self.edit, self.remove, None, self.test)
        self.setLayout(
            column(label(advice, "muted", wrap=True), self.table, buttons, self.tester.result)
        )
        self.table.itemSelectionChanged.connect(self._follow)
        self.table.doubleClicked.connect(self.edit.click)
        self._show(network)

    @property
    def _current(self) -> Node:
        assert self.table.current
        return self.table.current

    def _edit(self, node: Node) -> None:
        def keep(edited: Node) -> None:
            self._show(self.network.with_node(edited), edited.address)

        open_dialog(NodeDialog(node, keep, Tester(self._calls, self._station), self))

    def _show(self, network: Network, address: str = "") -> None:
        self.network = network
        address = address or next((node.address for node in network.nodes), "")
        self.table.fill(network.nodes, lambda node: node.address == address)
        self._follow()

    def _follow(self) -> None:
        self.tester.cancel()
        for each in (self.edit, self.remove, self.test):
            each.setEnabled(self.table.current is not None)
