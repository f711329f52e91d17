"""One worker's lanes: on the run's server, and on one of its own for each other kernel."""

import contextlib
from dataclasses import dataclass

from msgspec.structs import replace

from polygrade.course import Course
from polygrade.errors import GraderFault
from polygrade.master import Kernelspec
from polygrade.results import Cause, Obstacle
from polygrade.run.kernel import Lane
from polygrade.run.launch import Server
from polygrade.run.probe import prove_confinement


@dataclass(frozen=True)
class KernelLane:
    lane: Lane
    obstacles: tuple[Obstacle, ...] = ()  # if it is not the kernel that was asked for


class Kernels:
    def __init__(self, course: Course, server: Server) -> None:
        self._course = course
        self._server = server
        self._lanes: dict[Kernelspec, KernelLane] = {}
        self._opened = contextlib.ExitStack()

    def close(self) -> None:
        self._opened.close()

    def lane_for(self, kernel: Kernelspec) -> KernelLane:
        """Each has proved its confinement."""
        if kernel not in self._lanes:
            try:
                self._lanes[kernel] = KernelLane(self._open(kernel))
            except (GraderFault, OSError) as error:
                if kernel == Kernelspec():
                    raise
                nearest = replace(kernel, python=()) if kernel.python else Kernelspec()
                why = str(error).splitlines()[-1][-200:]
                obstacle = Obstacle(Cause.KERNEL, f"`{kernel.name}`, which did not start ({why})")
                self._lanes[kernel] = KernelLane(self.lane_for(nearest).lane, (obstacle,))
        return self._lanes[kernel]

    def _open(self, kernel: Kernelspec) -> Lane:
        server = self._server
        if kernel != Kernelspec():
            server = self._opened.enter_context(Server(replace(server.settings, kernel=kernel)))
        lane = self._opened.enter_context(contextlib.closing(Lane(server)))
        prove_confinement(lane, self._course)
        return lane
