"""Where the clips, the picture and the inspector stand: side by side, or around the grid."""

from PySide6.QtCore import QByteArray
from PySide6.QtWidgets import QSplitter, QWidget

from echoview.gui.widgets import boxed, column

_BESIDE_GRID_PX = 400


class Workbench(QSplitter):
    def __init__(
        self,
        header: QWidget,
        clips: QWidget,
        stage: QWidget,
        transport: QWidget,
        inspector: QWidget,
    ) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self._transport, self._inspector = transport, inspector
        self._usual: QByteArray | None = None  # the layout to come back to from the grid
        self._middle = column(stage, transport)
        self._middle.setSpacing(0)
        self._middle.setStretch(0, 5)
        for part in (boxed(column(header, clips)), boxed(self._middle), inspector):
            self.addWidget(part)
        self.setStretchFactor(1, 1)
        self.setSizes([290, 750, 320])

    @property
    def usual_state(self) -> QByteArray:
        return self.saveState() if self._usual is None else self._usual

    def make_room_for_grid(self, grid: bool) -> None:
        if grid == (self._usual is not None):
            return
        self._transport.setVisible(not grid)
        self.setStretchFactor(0, int(grid))
        self.setStretchFactor(1, int(not grid))
        if self._usual is None:
            self._usual = self.saveState()
            self._middle.addWidget(self._inspector, 4)
            self._middle.activate()
            self.setSizes([self.width() - _BESIDE_GRID_PX, _BESIDE_GRID_PX])
        else:
            self.addWidget(self._inspector)
            self.restoreState(self._usual)
            self._usual = None
