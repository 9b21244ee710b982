"""The curator's page: its controls, and what each of them does."""

from collections.abc import Callable
from typing import Any

import gradio as gr

from scidiagedit.annotation.curate.chat import Chats
from scidiagedit.annotation.curate.panes import chat_pane, figure_panes, problem, status_pane
from scidiagedit.annotation.curate.review import Form, Review, Shown, Verdict
from scidiagedit.core.errors import UserError
from scidiagedit.core.parallel import Workers

Updates = dict[Any, Any]

ANSWERS = {"Yes": True, "No": False}
CHECKLIST_HELP = "A question, then its options: * for the right one, - for the others. Or = and an open answer."


class Page:
    def __init__(self, review: Review, chats: Chats | None, workers: Workers) -> None:
        self._review, self._chats, self._workers = review, chats, workers
        with gr.Blocks(title="Curate · scidiagedit", analytics_enabled=False, fill_width=True) as self.blocks:
            self._lay_out()
            self._wire()

    def _lay_out(self) -> None:
        self.shown = gr.Textbox(visible=False)
        with gr.Row(equal_height=True):
            self.task = gr.Dropdown(self._review.task_ids, label="Task", container=False, scale=5, elem_id="task")
            self.previous, self.next = gr.Button("Previous", min_width=90), gr.Button("Next", min_width=90)
            self.keep = gr.Button("Keep", variant="primary", min_width=90)
            self.drop = gr.Button("Drop", variant="stop", min_width=90)
        self.status = gr.HTML()
        with gr.Tab("Before and after"):
            self.figures = gr.HTML()
        with gr.Tab("SVG beside its source"):
            self.sources = gr.HTML()
            self.faithful = gr.Radio(list(ANSWERS), label="Do both SVGs match their sources?")
        with gr.Row():
            with gr.Column():
                self.instruction = gr.Textbox(label="Instruction", lines=4, max_lines=14)
                self.accurate = gr.Radio(list(ANSWERS), label="Was the drafted instruction accurate and complete?")
                self.note = gr.Textbox(label="Note", placeholder="For the decisions file only")
                self.reset = gr.Button("Back to the draft", size="md")
            with gr.Column():
                self.checklist = gr.Textbox(label="Checklist", info=CHECKLIST_HELP, lines=12, max_lines=18)
            with gr.Column():
                self.chat = gr.HTML(max_height=420, autoscroll=True)
                chatting = self._chats is not None
                self.message = gr.Textbox(label="Ask the model", submit_btn="Send", visible=chatting)
                self.accept = gr.Button("Use the proposal", size="md", visible=chatting)

    def _wire(self) -> None:
        review = self._review
        self.blocks.load(lambda: self._open(review.next_undecided()), None, self._outputs(), api_visibility="private")
        self._on([self.previous.click], lambda *state: self._move(*state, step=-1))
        self._on([self.next.click], lambda *state: self._move(*state, step=1))
        self._on([self.task.input], self._choose, self.task)
        self._on([self.keep.click], lambda *state: self._decide(*state, verdict="keep"))
        self._on([self.drop.click], lambda *state: self._decide(*state, verdict="drop"))
        self._on([self.reset.click], self._reset)
        edits = [self.instruction.blur, self.checklist.blur, self.note.blur, self.accurate.input, self.faithful.input]
        self._on(edits, self._save)
        self._on([self.accept.click], self._accept)
        # A reply may come after the curator has moved on, so the chat is drawn for the pair that is shown by then.
        self._on([self.message.submit], self._say, self.message, line="chat").then(
            lambda shown: chat_pane(self._chats, Shown.model_validate_json(shown).task_id),
            self.shown,
            self.chat,
            api_visibility="private",
        )

    def _on(self, events: list[Any], action: Callable[..., Updates], *more: Any, line: str = "form") -> Any:
        """Call `action` with what was shown and the form as it is now. The requests of a `line` take turns."""

        def handle(
            state: str, instruction: str, accurate: str, checklist: str, faithful: str, note: str, *rest: Any
        ) -> Updates:
            if not state:
                return {self.status: gr.skip()}
            answers = {"accurate": ANSWERS.get(accurate), "faithful": ANSWERS.get(faithful)}
            form = Form(instruction=instruction, checklist=checklist, note=note, **answers)
            shown = Shown.model_validate_json(state)
            try:
                return action(shown, form, *rest)
            except (UserError, OSError) as error:
                doing = "The model did not answer" if line == "chat" else "Not saved"
                return {
                    self.status: problem(f"{doing}: {error}"),
                    self.task: shown.task_id if more == (self.task,) else gr.skip(),
                }

        fields = [self.shown, self.instruction, self.accurate, self.checklist, self.faithful, self.note]
        return gr.on(
            events,
            handle,
            [*fields, *more],
            self._outputs(),
            concurrency_id=line,
            trigger_mode="always_last" if action == self._save else "once",
            show_progress="minimal",
            show_progress_on=self.message if line == "chat" else self.status,
            api_visibility="private",
        )

    def _outputs(self) -> list[Any]:
        panes = [self.status, self.figures, self.sources, self.chat]
        fields = [self.instruction, self.accurate, self.checklist, self.faithful, self.note, self.message]
        return [self.shown, self.task, *panes, *fields]

    def _open(self, task_id: str) -> Updates:
        shown = self._review.show(task_id)
        figures, sources = figure_panes(self._review, self._workers, task_id)
        panes = {self.figures: figures, self.sources: sources, self.chat: chat_pane(self._chats, task_id)}
        return self._fill(shown, shown.form) | panes | {self.task: task_id}

    def _fill(self, shown: Shown, form: Form) -> Updates:
        words = {value: word for word, value in ANSWERS.items()}
        return {
            self.shown: shown.model_dump_json(),
            self.status: status_pane(self._review, shown.task_id),
            self.instruction: form.instruction,
            self.accurate: None if form.accurate is None else words[form.accurate],
            self.checklist: form.checklist,
            self.faithful: None if form.faithful is None else words[form.faithful],
            self.note: form.note,
        }

    def _save(self, shown: Shown, form: Form) -> Updates:
        self._review.save(shown, form)
        return {self.status: status_pane(self._review, shown.task_id)}

    def _move(self, shown: Shown, form: Form, *, step: int) -> Updates:
        return self._choose(shown, form, self._review.neighbour(shown.task_id, step))

    def _choose(self, shown: Shown, form: Form, task_id: str) -> Updates:
        self._review.save(shown, form)
        return self._open(task_id)

    def _decide(self, shown: Shown, form: Form, *, verdict: Verdict) -> Updates:
        self._review.save(shown, form, verdict)
        return self._open(self._review.next_undecided(shown.task_id))

    def _reset(self, shown: Shown, form: Form) -> Updates:
        """Not saved yet, so that reloading the page undoes a slip."""
        fresh = self._review.show(shown.task_id, from_draft=True)
        return self._fill(fresh, fresh.form)

    def _say(self, shown: Shown, form: Form, message: str) -> Updates:
        if self._chats and message.strip():
            self._chats.say(shown, form, message.strip())
        return {self.message: ""}

    def _accept(self, shown: Shown, form: Form) -> Updates:
        if self._chats:
            shown, form = self._chats.accept(shown, form)
        self._review.save(shown, form)
        return self._fill(shown, form)
