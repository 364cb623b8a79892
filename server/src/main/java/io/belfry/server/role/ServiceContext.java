package io.belfry.server.role;

import io.belfry.database.Database;
import io.belfry.push.support.EventLoops;
import io.belfry.server.config.Role;
import io.belfry.server.host.LocalNode;
import io.belfry.server.http.Api;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.handler.ssl.SslContext;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.curator.framework.CuratorFramework;
import org.jspecify.annotations.Nullable;

/**
 * What the process gives each {@link Service} to start with. The client is connected and shared.
 */
public record ServiceContext(
    LocalNode node,
    Set<Role> roles,
    CuratorFramework zookeeper,
    EventLoops loops,
    @Nullable Supplier<SslContext> tls,
    Api api,
    MeterRegistry meters,
    Database database,
    OwnMember member,
    ProblemReporter problems) {}
