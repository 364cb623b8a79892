/** The ZooKeeper nodes that list the gateways, and the log that each push process uses. */
@NullMarked
package io.belfry.push.registry;

import org.jspecify.annotations.NullMarked;
