package io.belfry.server.support;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;

/**
 * Catches signals with {@code sun.misc.Signal}, the JDK's only way. It uses reflection, because
 * naming that class gives a compiler warning that cannot be suppressed.
 */
public final class Signals {
  /** The signals that ask a process to stop. */
  public static final List<String> STOP = List.of("TERM", "INT");

  private Signals() {}

  /** Replaces the JVM's own response. Returns false if this platform does not allow that. */
  public static boolean handle(String name, Runnable action) {
    try {
      Object signal = signal(name);
      Class<?> type = signal.getClass();
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      MethodHandle run =
          MethodHandles.publicLookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(action);
      Object proxy =
          MethodHandleProxies.asInterfaceInstance(
              handler, MethodHandles.dropArguments(run, 0, type));
      type.getMethod("handle", type, handler).invoke(null, signal, proxy);
      return true;
    } catch (ReflectiveOperationException unavailable) {
      return false;
    }
  }

  /** The number that this platform gives to a signal such as {@code TERM}. */
  public static int number(String name) {
    try {
      Object signal = signal(name);
      return (int) signal.getClass().getMethod("getNumber").invoke(signal);
    } catch (ReflectiveOperationException unknown) {
      throw new IllegalArgumentException("This platform has no SIG" + name, unknown);
    }
  }

  /** Whether a set of signals, in the form that Linux shows under /proc, holds this one. */
  public static boolean contains(long set, int number) {
    return (set >>> (number - 1) & 1) != 0;
  }

  private static Object signal(String name) throws ReflectiveOperationException {
    return Class.forName("sun.misc.Signal").getConstructor(String.class).newInstance(name);
  }
}
