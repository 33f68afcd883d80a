"""Tells a frame in a library or a runtime from one in the project's own code."""

_FOLDERS = (
    *(
        "node_modules",
        "site-packages/",
        "dist-packages/",
        "/rustc/",
        ".cargo/",
        "/gems/",
        "vendor/",
        "/pkg/mod/",
    ),
    *("/deps/", " deps/", " node:", "(node:", "(internal/", "<frozen", "(<anonymous>)"),
    *("/lib/python", "/lib/ruby", "/src/runtime/", "/src/testing/", "/usr/lib", "/usr/include"),
    *("/usr/share", "/usr/local/lib", "/libsanitizer/", "/sysdeps/", "/csu/", "/usr/local/go"),
    *("(elixir ", "(stdlib ", "(kernel ", "(ex_unit ", "(mix "),
)
# Traces of the JVM and .NET tell a library only by its package.
_PACKAGES = (
    *("java.", "javax.", "jdk.", "sun.", "scala.", "kotlin.", "junit.", "com.google."),
    *("com.fasterxml.", "org.junit.", "org.opentest4j.", "org.assertj.", "org.hamcrest."),
    *("org.testng.", "org.mockito.", "org.apache.maven.", "org.gradle.", "org.springframework."),
    *("org.apache.catalina.", "org.apache.coyote.", "org.apache.tomcat.", "org.eclipse.jetty."),
    *("org.hibernate.", "org.postgresql.", "com.mysql.", "com.zaxxer.", "io.netty.", "reactor."),
    *("jakarta.", "System.", "Microsoft.", "Xunit.", "NUnit."),
)


def in_library(frame: str) -> bool:
    """`frame` is a line of a stack trace, or a path."""
    path = " " + frame.replace("\\\\", "/").replace("\\", "/")  # doubled in JSON
    if any(map(path.__contains__, _FOLDERS)) or ("/Lib/" in path and ".py" in path):
        return True
    method, called, _ = frame.lstrip().removeprefix("at ").partition("(")
    # "java.base/java.util.Objects.requireNonNull" names its module first.
    return bool(called) and " " not in method and method.rpartition("/")[2].startswith(_PACKAGES)
