package io.belfry.monitor.decide.engine;

import io.belfry.monitor.state.job.Ping;
import io.belfry.monitor.state.lease.ReceiverNode;
import java.time.Instant;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * What members over HTTP and jobs have reported, as one cycle reads it.
 *
 * @param asOf {@code pings} holds all that were stored before this time, oldest first
 * @param ownSilence what the receiver in this process would answer to a poll about a lease's key
 * @param allowed false while a monitor of an earlier release runs, which would drop jobs' alerts
 */
public record CheckIns(
    Instant asOf,
    List<Ping> pings,
    List<ReceiverNode> receivers,
    ToLongFunction<String> ownSilence,
    boolean allowed) {}
