import pytest
from solver_table import *
@pytest.fixture(params=["dassl","cvode6","cvode7","ida6","ida7"])
def table(request):
    p=request.param
    return built_in_table('/tmp/sv/d.so',p) if p=='dassl' else plugin_table(f'/tmp/sv/s{p[-1]}/om2rt_sundials.so',p[:-1])
