package vrml;

import vrmltool.Channel;

public abstract class BaseNode {
    public String getType() { return (String) Channel.ask("type", ApiAdapter.INSTANCE.number(this)); }
    public Browser getBrowser() { return Browser.ONLY; }
}
