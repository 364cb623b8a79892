package io.belfry.bench.chaos.cluster;

import io.belfry.bench.chaos.history.Event.Exited;
import io.belfry.bench.chaos.history.Fault.Action;
import io.belfry.bench.chaos.history.Recorder;
import io.belfry.testkit.Child;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** A program under a supervisor, which starts it again unless a fault is holding it down. */
final class Service {
  private final Endpoint endpoint;
  private final Recorder recorder;
  private final Supplier<Child> launcher;
  private final String readyText;
  private final List<Child> lives = new ArrayList<>();
  private Consumer<Child> killer = Child::kill;
  private Instant launched;
  private boolean heldDown;
  private boolean retired;

  /** Takes over a first process. The program is ready once it has printed {@code readyText}. */
  Service(
      Endpoint endpoint,
      Recorder recorder,
      Child first,
      Supplier<Child> launcher,
      String readyText) {
    this.endpoint = endpoint;
    this.recorder = recorder;
    this.launcher = launcher;
    this.readyText = readyText;
    launched = Instant.MIN;
    lives.add(first);
    // After Ctrl-C the supervisor would start again what the JVM's exit has just killed.
    Runtime.getRuntime().addShutdownHook(new Thread(this::shutDown));
  }

  Service(Endpoint endpoint, Recorder recorder, Supplier<Child> launcher, String readyText) {
    this(endpoint, recorder, launcher.get(), launcher, readyText);
  }

  /** Aims a kill at the program that this one runs. */
  synchronized Service killingItsChild() {
    killer =
        wrapper -> {
          ProcessHandle.of(wrapper.pid()).stream()
              .flatMap(ProcessHandle::children)
              .forEach(ProcessHandle::destroyForcibly);
          wrapper.exitStatus();
        };
    return this;
  }

  Endpoint endpoint() {
    return endpoint;
  }

  /** When the current process was started, if it is not the first. */
  synchronized Instant launched() {
    return launched;
  }

  synchronized boolean ready() {
    return process().alive() && process().output().contains(readyText);
  }

  synchronized void begin(Action action) {
    heldDown = action.endsProcess();
    switch (action) {
      case KILL -> killer.accept(process());
      case STOP -> process().terminate();
      default -> process().signal("STOP");
    }
  }

  synchronized void end(Action action) {
    if (action.endsProcess()) {
      launch();
    } else {
      process().signal("CONT");
    }
    heldDown = false;
  }

  synchronized void supervise() {
    Child process = process();
    if (!heldDown && !retired && !process.alive()) {
      boolean wasReady = process.output().contains(readyText);
      recorder.add(new Exited(recorder.now(), endpoint.name(), process.exitStatus(), wasReady));
      launch();
    }
  }

  /** Ends it for good, and returns what each of its processes printed. */
  synchronized String shutDown() {
    retired = true;
    process().close();
    return lives.stream()
        .map(life -> "--- process " + life.pid() + "\n" + life.output())
        .collect(Collectors.joining());
  }

  private void launch() {
    if (!retired) {
      launched = recorder.now();
      lives.add(launcher.get());
    }
  }

  private Child process() {
    return lives.get(lives.size() - 1);
  }
}
