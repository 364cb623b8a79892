package io.belfry.server.run.process;

import io.belfry.push.support.Failures;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A program that was started without native code: on another system than Linux, or where JNA cannot
 * load. It gets the caller's variables and three standard streams, but the JVM's signal mask.
 */
record JdkProcess(Process process, List<OutputRelay> relays) implements ChildProcess {
  private static final Logger LOG = LoggerFactory.getLogger(JdkProcess.class);

  static JdkProcess start(List<String> command, InheritedState caller, @Nullable OutputTail tail)
      throws StartException {
    // Java has already replaced the bytes that it could not decode: it would be another command.
    if (String.join(" ", command).indexOf('\uFFFD') >= 0) {
      throw new StartException(
          "an argument is not text in this locale, so it cannot be passed on unchanged."
              + " Set LC_ALL=C.UTF-8, or put the command in a script.",
          false);
    }
    Map<String, String> wanted = new HashMap<>();
    for (String entry : caller.environment()) {
      String[] parts = InheritedState.toText(entry).split("=", 2);
      if (parts.length == 2) {
        wanted.putIfAbsent(parts[0], parts[1]);
      }
    }
    var builder = new ProcessBuilder(command).inheritIO();
    // Java keeps the bytes of a variable that is not touched, also if they are not text.
    Map<String, String> environment = builder.environment();
    environment.entrySet().removeIf(own -> !wanted.remove(own.getKey(), own.getValue()));
    environment.putAll(wanted);
    try {
      if (tail == null) {
        return new JdkProcess(builder.start(), List.of());
      }
      builder.redirectOutput(Redirect.PIPE).redirectError(Redirect.PIPE);
      Process process = builder.redirectErrorStream(OutputTarget.areOneFile()).start();
      return new JdkProcess(
          process,
          List.of(
              new JdkRelay(process.getInputStream(), new OutputTarget(OutputTarget.STDOUT), tail),
              new JdkRelay(process.getErrorStream(), new OutputTarget(OutputTarget.STDERR), tail)));
    } catch (IOException failure) {
      String reason = Failures.describe(failure);
      throw new StartException(
          reason.replaceFirst("^error=\\d+, ", ""), reason.startsWith("error=2,"));
    }
  }

  @Override
  public long pid() {
    return process.pid();
  }

  @Override
  public int waitFor() throws InterruptedException {
    return process.waitFor();
  }

  @Override
  public void send(String signal, long pid) {
    if (signal.equals("TERM")) {
      ProcessHandle.of(pid).ifPresent(ProcessHandle::destroy);
      return;
    }
    try {
      // Java can send no other signal. The shell's own kill is there even in a minimal image.
      new ProcessBuilder("/bin/sh", "-c", "kill -s " + signal + " " + pid)
          .redirectError(Redirect.DISCARD)
          .start()
          .onExit()
          .join();
    } catch (IOException failure) {
      LOG.warn("Cannot pass SIG{} on to the program: {}", signal, failure.getMessage());
    }
  }
}
