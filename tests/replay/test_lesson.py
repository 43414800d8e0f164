from gdviz.lessons import named
from gdviz.views import panels
from gdviz.views.stage import Stage


def test_the_lesson_shows_the_mistakes_that_it_names():
    lesson = named("find-the-bug")
    stages = [Stage.of(lesson.scene_at(beat)) for beat in range(1, lesson.beats, 2)]
    found = [stage.live.finding.mistake for stage in stages]
    assert found == ["wrong_sign", "frozen_weight", "accumulated_gradient", None]
    for stage in stages[:3]:
        assert stage.pins[0][0].run == stage.settings.replace(log=None)
        assert panels.blocks(panels.TABS["code"], stage)
