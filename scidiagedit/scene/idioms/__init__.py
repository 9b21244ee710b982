"""What a reader takes several objects for. Scenes are compared in these terms, and edited in the plain ones."""

from scidiagedit.scene.idioms.signs import with_signs
from scidiagedit.scene.idioms.solids import with_cuboids, with_cylinders, with_stacks
from scidiagedit.scene.idioms.wiring import with_cut_arrows_whole, with_whole_branches
from scidiagedit.scene.scene import Scene


def as_meant(scene: Scene) -> Scene:
    """The scene itself, if it has none of the idioms."""
    for step in (with_signs, with_cuboids, with_cylinders, with_stacks, with_cut_arrows_whole, with_whole_branches):
        scene = step(scene)
    return scene
