"""A progress bar that appears only if a corpus really is being indexed."""

from rich.progress import MofNCompleteColumn, Progress

from agentlab.render.console import err


class IndexingBar:
    def __init__(self) -> None:
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        self._bar = Progress(*columns, console=err, transient=True, disable=not err.is_terminal)

    def __call__(self, done: int, total: int) -> None:
        if not self._bar.task_ids:
            self._bar.add_task("Indexing")
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=done, total=total)

    def close(self) -> None:
        for task in self._bar.task_ids:
            self._bar.stop()
            self._bar.remove_task(task)
