package vrml;

import vrmltool.Link;

public abstract class BaseNode {
    public String getType() { return (String) Link.ask("type", Wiring.STYLE.number(this)); }
    public Browser getBrowser() { return Browser.ONLY; }
}
