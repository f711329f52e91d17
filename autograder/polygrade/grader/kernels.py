"""One worker's lanes: on the run's server, and on one of its own for each other kernel or limit."""

import contextlib
from dataclasses import dataclass

from msgspec.structs import replace

from polygrade.model.assignment import Assignment, Kernelspec
from polygrade.model.errors import GraderFault
from polygrade.model.limits import RunLimits
from polygrade.model.obstacles import Cause, Obstacle
from polygrade.sandbox.lane import Lane
from polygrade.sandbox.launch import Server
from polygrade.sandbox.probe import prove_confinement


@dataclass(frozen=True)
class KernelLane:
    lane: Lane
    obstacles: tuple[Obstacle, ...] = ()  # if it is not the kernel that was asked for


class Kernels:
    def __init__(self, server: Server) -> None:
        self.server = server
        self._lanes: dict[tuple[Kernelspec, RunLimits], KernelLane] = {}
        self._opened = contextlib.ExitStack()

    def close(self) -> None:
        self._opened.close()

    def lane_for(self, assignment: Assignment, kernel: Kernelspec) -> KernelLane:
        """Each has proved its confinement."""
        key = kernel, assignment.limits
        if key not in self._lanes:
            try:
                self._lanes[key] = KernelLane(self._open(assignment, kernel))
            except (GraderFault, OSError) as error:
                if kernel == Kernelspec():
                    raise
                nearest = replace(kernel, python=()) if kernel.python else Kernelspec()
                why = str(error).splitlines()[-1][-200:]
                obstacle = Obstacle(Cause.KERNEL, f"`{kernel.name}`, which did not start ({why})")
                self._lanes[key] = KernelLane(self.lane_for(assignment, nearest).lane, (obstacle,))
        return self._lanes[key]

    def _open(self, assignment: Assignment, kernel: Kernelspec) -> Lane:
        server = self.server
        settings = replace(server.settings, kernel=kernel, limits=assignment.limits)
        if settings != server.settings:
            server = self._opened.enter_context(Server(settings))
        lane = self._opened.enter_context(contextlib.closing(Lane(server)))
        prove_confinement(lane, assignment.surroundings)
        return lane
