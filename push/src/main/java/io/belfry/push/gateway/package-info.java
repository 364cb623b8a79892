/**
 * Wires the gateway, whose layers each use only later ones: {@code transport}, {@code protocol},
 * {@code delivery}, and then {@code connection}, {@code replay} and {@code cursor}.
 */
@NullMarked
package io.belfry.push.gateway;

import org.jspecify.annotations.NullMarked;
