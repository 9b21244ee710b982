"""Tell diagrams from plots and photographs."""

from scidiagedit.mining.ledger import Kind
from scidiagedit.scene.plots import is_a_plot, photographic_area
from scidiagedit.scene.scene import Scene

# Shares of the figure that are photographic.
MOSTLY, PARTLY = 0.55, 0.15


def kind_of(scene: Scene) -> Kind:
    photographic = photographic_area(scene) / max(1, scene.extent.area)
    if is_a_plot(scene):
        return "mixed" if photographic > PARTLY and len(scene.pictures) > 1 else "plot"
    is_bare = bool(scene.rasters) and not scene.labels  # a sample, a texture or a heat map
    return "photo" if photographic > MOSTLY or is_bare else "mixed" if photographic > PARTLY else "diagram"
