/** The embedded ZooKeeper, the process's client, and the ACLs of Belfry's own nodes. */
@NullMarked
package io.belfry.server.zookeeper;

import org.jspecify.annotations.NullMarked;
