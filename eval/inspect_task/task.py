"""The benchmark as an Inspect task.

inspect eval eval/inspect_task/task.py --model PROVIDER/MODEL -T dataset=$PWD/dataset
"""

import anyio
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, mean, scorer, stderr
from inspect_ai.solver import generate, system_message
from scidiagedit_items import SCORES, SYSTEM, grade, prompt, scorable_tasks


@task
def figure_editing(dataset, split="test"):
    tasks = scorable_tasks(dataset, split)

    # One paper's figures are alike, so errors are clustered by paper.
    @scorer(metrics={name: [mean(), stderr(cluster="paper")] for name in SCORES})
    def checks():
        async def score(state, target):
            value, faults = await anyio.to_thread.run_sync(grade, tasks[state.sample_id], state.output.completion)
            return Score(value=value, explanation=faults)

        return score

    samples = [
        Sample(id=task_id, input=prompt(each), metadata={"paper": each.provenance.paper, "tier": each.annotation.tier})
        for task_id, each in tasks.items()
    ]
    return Task(dataset=samples, solver=[system_message(SYSTEM), generate()], scorer=checks())
