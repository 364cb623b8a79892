package io.belfry.monitor;

import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.history.HistoryStore;
import java.nio.file.Path;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What a monitor is started with.
 *
 * @param name unique among the monitors, and the same after a restart
 * @param embedded whether ZooKeeper runs in this process, so that it too has just started and
 *     missing watched paths may be created
 * @param markerFile where the monitor records which stored state it saw, to detect a wipe
 * @param ownSilence what the receiver in this process would answer to a poll about a lease's key
 */
public record MonitorSettings(
    String name,
    Policy policy,
    boolean embedded,
    @Nullable Path markerFile,
    @Nullable Heartbeat heartbeat,
    ToLongFunction<String> ownSilence,
    HistoryStore history) {}
