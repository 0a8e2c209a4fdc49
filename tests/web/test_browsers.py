"""The main page tests and the test of confinement again, in Firefox and WebKit."""

import pytest

from tests import webdriver
from tests.web.test_confinement import (  # noqa: F401
    page_beside_a_secret,
    test_a_hostile_world_opens_no_connection_to_another_server,
    test_code_in_the_frame_itself_sends_no_request_and_gets_no_other_file,
)
from tests.web.test_one_file import (  # noqa: F401
    test_one_file_plays_from_disk_with_a_texture_a_sound_and_a_script,
    world,
)
from tests.web.test_pages import (  # noqa: F401
    site,
    test_a_loop_through_a_script_is_broken,
    test_a_world_with_no_viewpoint_opens_framed,
    test_links_lead_from_page_to_page_and_back,
    test_textures_movies_and_text_show_as_the_standard_says,
    test_the_door_opens_on_a_click,
    test_the_vrml_1_room_can_be_walked,
)
from tests.web.test_transparency import (  # noqa: F401
    picture,
    test_an_edge_in_front_of_glass_is_smooth_and_has_no_fringe,
    test_panes_have_the_colours_of_blending_from_back_to_front,
)

pytestmark = pytest.mark.thorough


@pytest.fixture(scope="module", params=[webdriver.firefox, webdriver.webkit])
def browser(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("browser")) as browser:
        yield browser


@pytest.fixture
def browser_with_hints(browser):
    return browser
