package io.belfry.server.role;

import io.belfry.server.config.NodeConfig;
import io.belfry.server.http.Api;
import io.micrometer.core.instrument.MeterRegistry;
import org.apache.curator.framework.CuratorFramework;

/**
 * What the process gives each {@link Service} to start with. The client is connected and shared.
 */
public record ServiceContext(
    NodeConfig node, CuratorFramework zookeeper, Api api, MeterRegistry meters) {}
