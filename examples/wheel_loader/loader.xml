<!-- The machine on its site, with gauges. Include it, and drive its inputs. -->
<rig format="1" title="Wheel loader" step="1ms">
  <model name="loader" source="WheelLoader.mo"/>

  <scene ground="0" ground-color="#cbb896">
    <place module="loader" hidden="true"/> <!-- the mechanism's own sketch -->
    <camera name="Follow" kind="follow" on="loader.rear" position="-10 -9 6" look="1.8 0 0.6"/>
    <camera name="Driver" kind="eye" on="loader.rear" position="-0.65 0 2.1" look="8 0 0.4" angle="70"/>
    <camera name="Side" kind="follow" on="loader.front" position="4.5 -10 2" look="0.8 0 1.1"/>
    <camera name="Site" kind="orbit" position="-1 -23 11" look="3.5 2 0.5"/>

    <frame on="loader.rear">
      <prism width="1.15" color="#2a2d32" points="-3.9 0; -3 -0.3; -2.4 0.22; -1 0.22; -0.8 -0.3; -0.2 -0.3; -0.2 0.9; -3.9 0.9"/>
      <cylinder position="0 0 0.3" diameter="0.26" length="1.2" color="#3b3f46"/>
      <!-- The counterweight and the hood -->
      <prism width="2.2" color="#3b3f46" points="-3.1 -0.2; -3.8 -0.05; -4.15 0.2; -4.15 0.7; -3.1 0.7"/>
      <prism width="1.7" color="#f2b311" points="-1.5 0.7; -4.02 0.7; -3.92 1.45; -3.6 1.68; -1.5 1.88"/>
      <box position="-3.97 0 1.08" rotation="0 7.6deg 0" size="0.05 1.3 0.58" color="#2a2d32"/>
      <box position="-3.2 0 1.2" size="0.9 1.72 0.5" color="#2a2d32"/>
      <box position="-2.1 0 1.5" size="1 1.72 0.12" color="#2a2d32"/>
      <cylinder position="-2.3 -0.45 2.15" diameter="0.15" length="0.8" color="#3b3f46"/>
      <cylinder position="-1.9 0.4 2" diameter="0.28" length="0.34" color="#2a2d32"/>
      <box position="-4.15 0.85 0.52" size="0.05 0.3 0.12" color="#c22a1e"/>
      <box position="-4.15 -0.85 0.52" size="0.05 0.3 0.12" color="#c22a1e"/>
      <prism position="0 1.05 0" width="0.66" color="#f2b311" points="-0.72 0.4; -1.1 0.98; -2.3 0.98; -2.62 0.66; -2.58 0.62; -2.28 0.92; -1.13 0.92; -0.77 0.38"/>
      <prism position="0 -1.05 0" width="0.66" color="#f2b311" points="-0.72 0.4; -1.1 0.98; -2.3 0.98; -2.62 0.66; -2.58 0.62; -2.28 0.92; -1.13 0.92; -0.77 0.38"/>
      <!-- The cab -->
      <prism width="1.5" color="#f2b311" points="-1.5 0.85; 0.05 0.85; 0.12 1.25; -1.5 1.4"/>
      <prism width="1.44" color="#4d7f9c" opacity="0.4" points="-1.46 1.3; 0.08 1.2; -0.08 2.5; -1.38 2.5"/>
      <box position="-0.7 0 2.55" size="1.62 1.58 0.14" color="#f2b311"/>
      <cylinder position="-1.25 0.55 2.7" diameter="0.13" length="0.17" color="orange"/>
      <box position="-0.68 0 1.33" rotation="0 5.3deg 0" size="1.45 1.36 0.02" color="#2a2d32"/>
      <cylinder position="0.07 0.71 1.22" to="-0.08 0.71 2.5" diameter="0.06" color="#2a2d32"/>
      <cylinder position="0.07 -0.71 1.22" to="-0.08 -0.71 2.5" diameter="0.06" color="#2a2d32"/>
      <prism position="0 0.7 0" width="0.1" color="#2a2d32" points="-1.5 1.35; -1.25 1.35; -1.28 2.5; -1.42 2.5"/>
      <prism position="0 -0.7 0" width="0.1" color="#2a2d32" points="-1.5 1.35; -1.25 1.35; -1.28 2.5; -1.42 2.5"/>
      <box position="0.12 0.6 2.55" size="0.06 0.2 0.1" color="#fff6d0"/>
      <box position="0.12 -0.6 2.55" size="0.06 0.2 0.1" color="#fff6d0"/>
      <box position="0.1 0.95 2.1" size="0.04 0.16 0.3" color="#2a2d32"/>
      <box position="0.1 -0.95 2.1" size="0.04 0.16 0.3" color="#2a2d32"/>
      <cylinder position="-0.06 0.71 2.35" to="0.1 0.95 2.22" diameter="0.025" color="#2a2d32"/>
      <cylinder position="-0.06 -0.71 2.35" to="0.1 -0.95 2.22" diameter="0.025" color="#2a2d32"/>
      <box position="-0.4 0 0.55" size="0.45 2.2 0.04" color="#2a2d32"/>
      <box position="-0.4 0 0.2" size="0.45 2.4 0.04" color="#2a2d32"/>
      <box position="-0.4 0 -0.15" size="0.45 2.5 0.04" color="#2a2d32"/>
      <cylinder position="-0.17 1.23 -0.17" to="-0.17 0.9 1.5" diameter="0.04" color="#2a2d32"/>
      <cylinder position="-0.17 -1.23 -0.17" to="-0.17 -0.9 1.5" diameter="0.04" color="#2a2d32"/>
      <box position="-1.05 0 1.7" size="0.14 0.5 0.8" color="#2a2d32"/>
      <box position="-0.86 0 1.62" size="0.24 0.44 0.56" color="orange"/>
      <sphere position="-0.84 0 2.07" diameter="0.24" color="white"/>
      <cylinder position="-0.02 0 1.25" to="-0.18 0 1.6" diameter="0.08" color="#2a2d32"/>
      <frame position="-0.18 0 1.6" rotation="0 -25deg 0">
        <torus diameter="0.36" thickness="0.03" color="#2a2d32"/>
        <box rotation="0, 0, 2*loader.steering" size="0.05 0.33 0.02" color="#3b3f46"/>
      </frame>
      <cylinder position="-1.15 0.42 0" to-on="loader.front" to="0.12 0.36 0" length="0.8" diameter="0.13" color="#2a2d32"/>
      <cylinder position="-1.15 -0.42 0" to-on="loader.front" to="0.12 -0.36 0" length="0.8" diameter="0.13" color="#2a2d32"/>
      <cylinder position="-1.15 0.42 0" to-on="loader.front" to="0.12 0.36 0" diameter="0.06" color="#d5dae0"/>
      <cylinder position="-1.15 -0.42 0" to-on="loader.front" to="0.12 -0.36 0" diameter="0.06" color="#d5dae0"/>
    </frame>

    <frame on="loader.axle">
      <cylinder axis="y" diameter="0.3" length="1.8" color="#2a2d32"/>
      <sphere diameter="0.55" color="#2a2d32"/>
      <frame position="0, 1.05, 0" rotation="0, loader.wheelAngle[3], 0">
        <tyre diameter="1.6" width="0.62" rim="0.46" lugs="18" color="#26272a"/>
        <cylinder axis="y" diameter="0.78" length="0.46" color="#f2b311"/>
        <cylinder axis="y" diameter="0.36" length="0.62" color="#3b3f46" marked="true"/>
      </frame>
      <frame position="0, -1.05, 0" rotation="0, loader.wheelAngle[4], 0">
        <tyre diameter="1.6" width="0.62" rim="0.46" lugs="18" color="#26272a"/>
        <cylinder axis="y" diameter="0.78" length="0.46" color="#f2b311"/>
        <cylinder axis="y" diameter="0.36" length="0.62" color="#3b3f46" marked="true"/>
      </frame>
    </frame>

    <frame on="loader.front">
      <prism width="0.8" color="#f2b311" points="-0.1 -0.2; 2 -0.2; 2.1 0.1; 1.5 0.4; 1.36 1.25; 1.1 1.3; 0.45 0.75; -0.1 0.7"/>
      <cylinder position="1.7 0 0" axis="y" diameter="0.32" length="1.8" color="#2a2d32"/>
      <cylinder position="0.71 0 1.08" axis="y" diameter="0.15" length="1.52" color="#3b3f46"/>
      <cylinder position="0.67 0 0.35" axis="y" diameter="0.13" length="1.52" color="#3b3f46"/>
      <prism position="0 0.69 0" width="0.07" color="#f2b311" points="0.35 -0.1; 1.25 -0.1; 0.92 1.2; 0.7 1.32; 0.5 1.2"/>
      <prism position="0 -0.69 0" width="0.07" color="#f2b311" points="0.35 -0.1; 1.25 -0.1; 0.92 1.2; 0.7 1.32; 0.5 1.2"/>
      <prism position="0 1.05 0" width="0.66" color="#2a2d32" points="0.72 0.1; 0.85 0.6; 1.2 0.95; 1.9 0.97; 1.9 0.92; 1.22 0.9; 0.9 0.58; 0.77 0.1"/>
      <prism position="0 -1.05 0" width="0.66" color="#2a2d32" points="0.72 0.1; 0.85 0.6; 1.2 0.95; 1.9 0.97; 1.9 0.92; 1.22 0.9; 0.9 0.58; 0.77 0.1"/>
      <box position="1.1 0.95 1.02" size="0.14 0.26 0.2" color="#2a2d32"/>
      <box position="1.1 -0.95 1.02" size="0.14 0.26 0.2" color="#2a2d32"/>
      <box position="1.17 0.95 1.03" size="0.02 0.2 0.13" color="#fff6d0"/>
      <box position="1.17 -0.95 1.03" size="0.02 0.2 0.13" color="#fff6d0"/>
      <cylinder position="0.67 0.53 0.35" to-on="loader.arm" to="1.67 0.53 0" length="1.15" diameter="0.2" color="#2a2d32"/>
      <cylinder position="0.67 -0.53 0.35" to-on="loader.arm" to="1.67 -0.53 0" length="1.15" diameter="0.2" color="#2a2d32"/>
      <cylinder position="0.67 0.53 0.35" to-on="loader.arm" to="1.67 0.53 0" diameter="0.09" color="#d5dae0"/>
      <cylinder position="0.67 -0.53 0.35" to-on="loader.arm" to="1.67 -0.53 0" diameter="0.09" color="#d5dae0"/>
      <cylinder position="1.21 0 1.17" to-on="loader.crank" to="-0.9 0 0" length="1.12" diameter="0.23" color="#2a2d32"/>
      <cylinder position="1.21 0 1.17" to-on="loader.crank" to="-0.9 0 0" diameter="0.1" color="#d5dae0"/>
      <frame position="1.7, 1.05, 0" rotation="0, loader.wheelAngle[1], 0">
        <tyre diameter="1.6" width="0.62" rim="0.46" lugs="18" color="#26272a"/>
        <cylinder axis="y" diameter="0.78" length="0.46" color="#f2b311"/>
        <cylinder axis="y" diameter="0.36" length="0.62" color="#3b3f46" marked="true"/>
      </frame>
      <frame position="1.7, -1.05, 0" rotation="0, loader.wheelAngle[2], 0">
        <tyre diameter="1.6" width="0.62" rim="0.46" lugs="18" color="#26272a"/>
        <cylinder axis="y" diameter="0.78" length="0.46" color="#f2b311"/>
        <cylinder axis="y" diameter="0.36" length="0.62" color="#3b3f46" marked="true"/>
      </frame>
    </frame>

    <frame on="loader.arm">
      <prism position="0 0.53 0" width="0.13" color="#f2b311"
             points="-0.16 0.08; 0 0.19; 1.5 0.56; 1.95 0.54; 3.1 0.13; 3.17 0; 3.07 -0.12; 2.05 0.08; 1.76 -0.13; 1.58 -0.13; 1.3 0.12; 0 -0.17; -0.16 -0.08"/>
      <prism position="0 -0.53 0" width="0.13" color="#f2b311"
             points="-0.16 0.08; 0 0.19; 1.5 0.56; 1.95 0.54; 3.1 0.13; 3.17 0; 3.07 -0.12; 2.05 0.08; 1.76 -0.13; 1.58 -0.13; 1.3 0.12; 0 -0.17; -0.16 -0.08"/>
      <cylinder position="2.1 0 0.28" axis="y" diameter="0.3" length="1" color="#f2b311"/>
      <prism position="0 0.13 0" width="0.06" color="#f2b311" points="1.92 0.25; 2.26 0.3; 2.06 0.72; 1.86 0.7"/>
      <prism position="0 -0.13 0" width="0.06" color="#f2b311" points="1.92 0.25; 2.26 0.3; 2.06 0.72; 1.86 0.7"/>
      <cylinder position="1.96 0 0.62" axis="y" diameter="0.13" length="0.38" color="#3b3f46"/>
      <cylinder position="1.67 0.53 0" axis="y" diameter="0.14" length="0.22" color="#3b3f46"/>
      <cylinder position="1.67 -0.53 0" axis="y" diameter="0.14" length="0.22" color="#3b3f46"/>
    </frame>
    <prism on="loader.crank" width="0.18" color="#f2b311" points="-1 0; -0.92 0.11; 0 0.21; 0.92 0.1; 1 0; 0.92 -0.1; 0 -0.17; -0.92 -0.11"/>
    <cylinder on="loader.crank" position="-0.9 0 0" axis="y" diameter="0.12" length="0.26" color="#3b3f46"/>
    <cylinder on="loader.link" axis="y" diameter="0.12" length="0.28" color="#3b3f46"/>
    <box on="loader.link" position="0.4 0 0" size="0.92 0.12 0.13" color="#f2b311"/>

    <frame on="loader.bucket">
      <prism width="2.9" color="#565b63"
             points="1.4 -0.42; 0.5 -0.42; 0.28 -0.33; 0.14 -0.12; 0.11 0.15; 0.18 0.45; 0.38 0.7; 0.78 0.9; 0.8 0.86; 0.41 0.66; 0.22 0.43; 0.16 0.15; 0.19 -0.1; 0.31 -0.29; 0.51 -0.37; 1.3 -0.37"/>
      <prism position="0 1.44 0" width="0.05" color="#4a4e55"
             points="1.38 -0.42; 0.5 -0.42; 0.28 -0.33; 0.14 -0.12; 0.11 0.15; 0.18 0.45; 0.38 0.7; 0.66 0.84; 1.02 0.05"/>
      <prism position="0 -1.44 0" width="0.05" color="#4a4e55"
             points="1.38 -0.42; 0.5 -0.42; 0.28 -0.33; 0.14 -0.12; 0.11 0.15; 0.18 0.45; 0.38 0.7; 0.66 0.84; 1.02 0.05"/>
      <box position="1.28 0 -0.385" size="0.26 2.92 0.06" color="#8e949c"/>
      <prism position="0 -1.365 0" width="0.13" color="#f2b311" points="1.22 -0.42; 1.6 -0.42; 1.36 -0.31; 1.22 -0.33"/>
      <prism position="0 -0.975 0" width="0.13" color="#f2b311" points="1.22 -0.42; 1.6 -0.42; 1.36 -0.31; 1.22 -0.33"/>
      <prism position="0 -0.585 0" width="0.13" color="#f2b311" points="1.22 -0.42; 1.6 -0.42; 1.36 -0.31; 1.22 -0.33"/>
      <prism position="0 -0.195 0" width="0.13" color="#f2b311" points="1.22 -0.42; 1.6 -0.42; 1.36 -0.31; 1.22 -0.33"/>
      <prism position="0 0.195 0" width="0.13" color="#f2b311" points="1.22 -0.42; 1.6 -0.42; 1.36 -0.31; 1.22 -0.33"/>
      <prism position="0 0.585 0" width="0.13" color="#f2b311" points="1.22 -0.42; 1.6 -0.42; 1.36 -0.31; 1.22 -0.33"/>
      <prism position="0 0.975 0" width="0.13" color="#f2b311" points="1.22 -0.42; 1.6 -0.42; 1.36 -0.31; 1.22 -0.33"/>
      <prism position="0 1.365 0" width="0.13" color="#f2b311" points="1.22 -0.42; 1.6 -0.42; 1.36 -0.31; 1.22 -0.33"/>
      <prism position="0 0.53 0" width="0.26" color="#3b3f46" points="0.3 -0.32; -0.1 -0.1; -0.1 0.1; 0.18 0.45; 0.13 0"/>
      <prism position="0 -0.53 0" width="0.26" color="#3b3f46" points="0.3 -0.32; -0.1 -0.1; -0.1 0.1; 0.18 0.45; 0.13 0"/>
      <prism width="0.22" color="#3b3f46" points="0.13 0; -0.24 0.3; -0.2 0.46; 0.36 0.68; 0.18 0.45"/>
      <!-- The load -->
      <cylinder position="0.5 + 0.17*loader.fill, 0, -0.37 + 0.45*loader.fill^0.5" axis="y"
                diameter="0.9*loader.fill^0.5" length="2.82" color="#a8906c"/>
      <sphere position="0.55 + 0.33*loader.fill, 0, -0.3 + 0.48*loader.fill" rotation="0 -30deg 0"
              diameter="0.8*loader.fill, 2.85*loader.fill^0.3, 1.35*loader.fill" color="#a8906c"/>
    </frame>
    <frame position="loader.shovel.edge" rotation="0, 0, loader.heading + loader.articulation.q">
      <box position="0.05, 0, -loader.shovel.edge[3]/2" color="#a8906c" opacity="0.85"
           size="min(0.3, max(0, loader.shovel.spilling - 50)/12000), 2.4, loader.shovel.edge[3]"/>
    </frame>

    <frame position="loader.pile.centre, 0">
      <cone position="0, 0, loader.pile.height*0.47" length="loader.pile.height*0.94" tip="0.06"
            diameter="2*loader.pile.height/loader.pile.slope" color="#a8906c"/>
      <cone position="0.3*loader.pile.height, 0.45*loader.pile.height, 0.324*loader.pile.height" tip="0.1"
            length="0.648*loader.pile.height" diameter="1.44*loader.pile.height/loader.pile.slope" color="#9a835f"/>
      <cone position="0.5*loader.pile.height, -0.4*loader.pile.height, 0.279*loader.pile.height" tip="0.1"
            length="0.558*loader.pile.height" diameter="1.24*loader.pile.height/loader.pile.slope" color="#9a835f"/>
      <cone position="0.05*loader.pile.height, -0.62*loader.pile.height, 0.234*loader.pile.height" tip="0.1"
            length="0.468*loader.pile.height" diameter="1.04*loader.pile.height/loader.pile.slope" color="#b09975"/>
    </frame>

    <frame position="loader.truck.centre, 0" rotation="0, 0, loader.truck.heading">
      <box position="1.1 0 0.85" size="7.6 0.9 0.3" color="#2a2d32"/>
      <box position="0 0 1.2" size="5.6 2.7 0.12" color="#8f98a3"/>
      <box position="0 1.31 1.7" size="5.6 0.08 1" color="#8f98a3"/>
      <box position="0 -1.31 1.7" size="5.6 0.08 1" color="#8f98a3"/>
      <box position="0 1.34 2.14" size="5.66 0.14 0.12" color="#6f7884"/>
      <box position="0 -1.34 2.14" size="5.66 0.14 0.12" color="#6f7884"/>
      <box position="-1.8 1.35 1.65" size="0.14 0.1 0.95" color="#6f7884"/>
      <box position="-1.8 -1.35 1.65" size="0.14 0.1 0.95" color="#6f7884"/>
      <box position="-0.6 1.35 1.65" size="0.14 0.1 0.95" color="#6f7884"/>
      <box position="-0.6 -1.35 1.65" size="0.14 0.1 0.95" color="#6f7884"/>
      <box position="0.6 1.35 1.65" size="0.14 0.1 0.95" color="#6f7884"/>
      <box position="0.6 -1.35 1.65" size="0.14 0.1 0.95" color="#6f7884"/>
      <box position="1.8 1.35 1.65" size="0.14 0.1 0.95" color="#6f7884"/>
      <box position="1.8 -1.35 1.65" size="0.14 0.1 0.95" color="#6f7884"/>
      <box position="-2.76 0 1.7" size="0.08 2.7 1" color="#8f98a3"/>
      <prism width="2.7" color="#8f98a3" points="2.72 1.2; 2.8 1.2; 2.8 2.85; 3.5 3; 3.5 3.06; 2.72 2.92"/>
      <prism width="2.4" color="#2f66b3" points="3.1 0.95; 4.75 0.95; 4.75 0.5; 5.2 0.5; 5.2 1.9; 5 2.8; 3.1 2.8"/>
      <prism width="2.43" color="#1c2733" points="3.9 1.9; 5.05 1.85; 4.88 2.62; 3.9 2.62"/>
      <box position="5.115 0 2.3" rotation="0 -12.5deg 0" size="0.03 2.15 0.72" color="#1c2733"/>
      <box position="5.2 0 1.25" size="0.04 1.6 0.6" color="#2a2d32"/>
      <tyre position="-1.9 1.02 0.55" diameter="1.1" width="0.5" rim="0.5" lugs="0" color="#26272a"/>
      <tyre position="-1.9 -1.02 0.55" diameter="1.1" width="0.5" rim="0.5" lugs="0" color="#26272a"/>
      <cylinder position="-1.9 0 0.55" axis="y" diameter="0.58" length="2.44" color="silver"/>
      <tyre position="-0.6 1.02 0.55" diameter="1.1" width="0.5" rim="0.5" lugs="0" color="#26272a"/>
      <tyre position="-0.6 -1.02 0.55" diameter="1.1" width="0.5" rim="0.5" lugs="0" color="#26272a"/>
      <cylinder position="-0.6 0 0.55" axis="y" diameter="0.58" length="2.44" color="silver"/>
      <tyre position="4 1.02 0.55" diameter="1.1" width="0.5" rim="0.5" lugs="0" color="#26272a"/>
      <tyre position="4 -1.02 0.55" diameter="1.1" width="0.5" rim="0.5" lugs="0" color="#26272a"/>
      <cylinder position="4 0 0.55" axis="y" diameter="0.58" length="2.44" color="silver"/>
      <sphere position="0 0 1.3" color="#a8906c" diameter="min(5.4, 2.6*(loader.truckLoad/1000)^0.3),
              min(2.55, 1.6*(loader.truckLoad/1000)^0.3), min(1.1, loader.truckLoad/4000)"/>
      <cone position="0, 0, 1.26 + min(0.9, 0.3*(loader.truckLoad/1000)^0.4)" length="min(1.8, 0.6*(loader.truckLoad/1000)^0.4)"
            diameter="min(2.55, 1.5*(loader.truckLoad/1000)^0.33)" tip="0.2" color="#a8906c"/>
    </frame>

    <!-- The rest of the site is only to look at. -->
    <cone position="22 14 2.2" diameter="14" length="4.4" tip="0.1" color="#8d8f93"/>
    <cone position="27 7 1.5" diameter="10" length="3" tip="0.1" color="#96989c"/>
    <cone position="24 -15 1.9" diameter="13" length="3.8" tip="0.1" color="#d4b878"/>
    <box position="-8 22 1.3" size="6 2.4 2.6" color="white"/>
    <box position="-8.8 22 1.6" size="3 2.44 0.8" color="#1c2733"/>
    <box position="-15 21 1.3" rotation="0 0 12deg" size="6 2.4 2.6" color="#b5482e"/>
    <cone position="-12 -8 0.35" diameter="0.4" length="0.7" tip="0.15" color="orange"/>
    <cone position="-7 -8 0.35" diameter="0.4" length="0.7" tip="0.15" color="orange"/>
    <cone position="-2 -8 0.35" diameter="0.4" length="0.7" tip="0.15" color="orange"/>
    <cone position="3 -8 0.35" diameter="0.4" length="0.7" tip="0.15" color="orange"/>
    <cone position="8 -8 0.35" diameter="0.4" length="0.7" tip="0.15" color="orange"/>
  </scene>

  <dashboard>
    <group width="8">
      <view camera="Follow" height="480"/>
    </group>
    <group title="Machine" width="4" columns="2">
      <gauge signal="loader.speed" label="Speed" unit="km/h" min="-40" max="40"/>
      <gauge signal="loader.engineSpeed" label="Engine" unit="rpm" min="0" max="2500"/>
      <gauge signal="loader.payload" label="Payload" unit="t" min="0" max="6"/>
      <gauge signal="loader.pumpPressure" label="Pump" unit="bar" min="0" max="300"/>
      <readout signal="loader.gear" label="Gear"/>
      <readout signal="loader.truckLoad" label="In the truck" unit="t" decimals="1"/>
      <readout signal="loader.bucketHeight" label="Bucket height" decimals="2"/>
      <readout signal="loader.bucketAngle" label="Bucket angle" unit="deg" decimals="0"/>
    </group>
    <group title="Cylinders" columns="3">
      <plot label="Lift" unit="bar" window="30s">
        <signal name="loader.pLift[1]" label="head"/>
        <signal name="loader.pLift[2]" label="rod"/>
      </plot>
      <plot label="Tilt" unit="bar" window="30s">
        <signal name="loader.pTilt[1]" label="head"/>
        <signal name="loader.pTilt[2]" label="rod"/>
      </plot>
      <plot label="Steering" unit="bar" window="30s">
        <signal name="loader.pSteer[1]" label="left"/>
        <signal name="loader.pSteer[2]" label="right"/>
      </plot>
    </group>
    <engine-sound speed="loader.engineSpeed" load="loader.engineLoad" cylinders="6" roughness="0.6"/>
    <wind-sound speed="loader.speed"/>
    <tyre-sound speed="loader.speed" slip="loader.*.sliding" volume="0.5"/>
  </dashboard>
</rig>
