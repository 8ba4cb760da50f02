<!-- The wheels, the bodywork and the rider, on the bodies of chassis.py; the circuit; the cameras. -->
<rig format="1">
  <include file="bike.xml"/>
  <scene ground="0" ground-color="#9dbb86">
    <frame on="bike.slider" position="0.0684 0 0" rotation="0, bike.front.angle, 0">
      <torus axis="y" diameter="0.672" thickness="0.11" color="#1b1c1f"/>
      <torus axis="y" diameter="0.502" thickness="0.055" color="#d5d9de"/>
      <cylinder axis="y" diameter="0.11" length="0.2" color="#33363b"/>
      <box rotation="0 0deg 0" size="0.45 0.025 0.028" color="#d5d9de"/>
      <box rotation="0 60deg 0" size="0.45 0.025 0.028" color="#d5d9de"/>
      <box rotation="0 120deg 0" size="0.45 0.025 0.028" color="#d5d9de"/>
      <torus position="0 0.07 0" axis="y" diameter="0.3" thickness="0.022" color="#8d949c"/>
      <torus position="0 -0.07 0" axis="y" diameter="0.3" thickness="0.022" color="#8d949c"/>
    </frame>
    <frame on="bike.arm" position="-0.528 0 -0.069" rotation="0, bike.rear.angle, 0">
      <torus axis="y" diameter="0.642" thickness="0.14" color="#1b1c1f"/>
      <torus axis="y" diameter="0.412" thickness="0.055" color="#d5d9de"/>
      <cylinder axis="y" diameter="0.11" length="0.2" color="#33363b"/>
      <box rotation="0 0deg 0" size="0.36 0.025 0.028" color="#d5d9de"/>
      <box rotation="0 60deg 0" size="0.36 0.025 0.028" color="#d5d9de"/>
      <box rotation="0 120deg 0" size="0.36 0.025 0.028" color="#d5d9de"/>
      <torus position="0 -0.085 0" axis="y" diameter="0.23" thickness="0.022" color="#8d949c"/>
    </frame>

    <frame on="bike.slider">
      <prism width="0.14" color="#d21f26"
             points="0.39 0.15; 0.33 0.26; 0.22 0.34; 0.08 0.375; -0.08 0.35; -0.2 0.27; -0.19 0.25; -0.07 0.32; 0.08 0.345; 0.2 0.315; 0.31 0.24"/>
    </frame>
    <frame on="bike.yoke">
      <box position="0.02 0 0.52" size="0.09 0.26 0.03" color="#33363b"/>
      <box position="0.02 0 0.72" size="0.09 0.26 0.03" color="#33363b"/>
      <cylinder position="0 0 0.5" to="0 0 0.78" diameter="0.055" color="#33363b"/>
      <frame position="0.17 0 0.56" rotation="0 0.47 0">
        <sphere diameter="0.2" color="#23262b"/>
        <sphere position="0.055 0 0" diameter="0.11 0.165 0.165" color="#fff6cf"/>
      </frame>
      <prism width="0.24" color="#9fc4dd" opacity="0.45" points="0.22 0.66; 0.228 0.665; 0.188 0.92; 0.18 0.92"/>
      <cylinder position="0 0 0.78" to="-0.03 0.37 0.825" diameter="0.026" color="#c3c8ce"/>
      <sphere position="-0.03 0.31 0.82" diameter="0.1 0.11 0.08" color="#151515"/>
      <cylinder position="-0.01 0.22 0.81" to="0.09 0.33 0.95" diameter="0.012" color="#23262b"/>
      <sphere position="0.09 0.35 0.97" diameter="0.025 0.13 0.08" color="#aebdca"/>
      <sphere position="0.1 0.18 0.58" diameter="0.05" color="orange"/>
      <cylinder position="0 0 0.78" to="-0.03 -0.37 0.825" diameter="0.026" color="#c3c8ce"/>
      <sphere position="-0.03 -0.31 0.82" diameter="0.1 0.11 0.08" color="#151515"/>
      <cylinder position="-0.01 -0.22 0.81" to="0.09 -0.33 0.95" diameter="0.012" color="#23262b"/>
      <sphere position="0.09 -0.35 0.97" diameter="0.025 0.13 0.08" color="#aebdca"/>
      <sphere position="0.1 -0.18 0.58" diameter="0.05" color="orange"/>
      <frame position="0.11 0.06 0.77" rotation="0 -0.2 0">
        <cylinder diameter="0.11" length="0.05" color="#23262b"/>
        <cylinder diameter="0.092" length="0.053" color="white"/>
        <frame rotation="0, 0, 2.2 - bike.speed/14"><box position="0.018 0 0.028" size="0.046 0.005 0.003" color="red"/></frame>
      </frame>
      <frame position="0.11 -0.06 0.77" rotation="0 -0.2 0">
        <cylinder diameter="0.11" length="0.05" color="#23262b"/>
        <cylinder diameter="0.092" length="0.053" color="white"/>
        <frame rotation="0, 0, 2.2 - bike.engineSpeed/240"><box position="0.018 0 0.028" size="0.046 0.005 0.003" color="red"/></frame>
      </frame>
    </frame>

    <frame on="bike.frame">
      <sphere position="0.14 0 0.85" rotation="0 -0.12 0" diameter="0.62 0.37 0.29" color="#d21f26"/>
      <cylinder position="0.19 0 0.99" diameter="0.08" length="0.015" color="#c3c8ce"/>
      <prism width="0.28" color="#18191b" points="-0.08 0.74; -0.1 0.85; -0.22 0.8; -0.45 0.8; -0.52 0.86; -0.78 0.88; -0.78 0.8; -0.45 0.73"/>
      <prism width="0.25" color="#d21f26" points="0 0.76; -0.1 0.56; -0.3 0.58; -0.5 0.72; -0.98 0.82; -1 0.9; -0.78 0.9; -0.45 0.76"/>
      <box position="-1 0 0.86" size="0.03 0.18 0.055" color="0.45 + 0.55*bike.braking, 0.03 + 0.1*bike.braking, 0.03"/>
      <box position="-1 0 0.73" rotation="0 0.45 0" size="0.01 0.19 0.15" color="#f1f1e8"/>
      <prism width="0.32" color="#3c4046" points="-0.14 0.26; -0.04 0.19; 0.3 0.19; 0.36 0.3; 0.3 0.48; -0.14 0.5"/>
      <frame position="0.23 0 0.57" rotation="0 0.3 0">
        <box size="0.17 0.33 0.26" color="#23262b"/>
        <box position="0 0 -0.06" size="0.23 0.39 0.014" color="#b4bac1"/>
        <box position="0 0 -0.02" size="0.23 0.39 0.014" color="#b4bac1"/>
        <box position="0 0 0.02" size="0.23 0.39 0.014" color="#b4bac1"/>
        <box position="0 0 0.06" size="0.23 0.39 0.014" color="#b4bac1"/>
        <box position="0 0 0.1" size="0.23 0.39 0.014" color="#b4bac1"/>
      </frame>
      <cylinder position="0.15 0 0.33" axis="y" diameter="0.2" length="0.39" color="#b4bac1"/>
      <cylinder position="0.47 0 0.84" to="-0.12 0.15 0.62" diameter="0.05" color="#23262b"/>
      <cylinder position="-0.12 0.15 0.62" to="-0.1 0.16 0.3" diameter="0.05" color="#23262b"/>
      <cylinder position="0.33 0.1 0.58" to="0.43 0.11 0.42" diameter="0.045" color="#dfe3e8"/>
      <cylinder position="0.43 0.11 0.43" to="0.36 0.13 0.19" diameter="0.045" color="#dfe3e8"/>
      <cylinder position="0.37 0.13 0.2" to="-0.3 0.19 0.25" diameter="0.045" color="#dfe3e8"/>
      <cone position="-0.28 0.19 0.245" to="-0.86 0.22 0.42" diameter="0.07" tip="1.6" color="#dfe3e8"/>
      <cylinder position="0.47 0 0.84" to="-0.12 -0.15 0.62" diameter="0.05" color="#23262b"/>
      <cylinder position="-0.12 -0.15 0.62" to="-0.1 -0.16 0.3" diameter="0.05" color="#23262b"/>
      <cylinder position="0.33 -0.1 0.58" to="0.43 -0.11 0.42" diameter="0.045" color="#dfe3e8"/>
      <cylinder position="0.43 -0.11 0.43" to="0.36 -0.13 0.19" diameter="0.045" color="#dfe3e8"/>
      <cylinder position="0.37 -0.13 0.2" to="-0.3 -0.19 0.25" diameter="0.045" color="#dfe3e8"/>
      <cone position="-0.28 -0.19 0.245" to="-0.86 -0.22 0.42" diameter="0.07" tip="1.6" color="#dfe3e8"/>
      <sphere position="-0.29 0 0.89" diameter="0.3 0.37 0.22" color="#27364d"/>
    </frame>

    <frame on="bike.torso">
      <sphere position="0.04 0 0.32" rotation="0 0.25 0" diameter="0.27 0.37 0.58" color="#23262b"/>
      <sphere position="0.09 0 0.51" diameter="0.22 0.49 0.19" color="#d21f26"/>
      <sphere position="0.16 0 0.72" diameter="0.29 0.25 0.27" color="white"/>
      <sphere position="0.225 0 0.725" diameter="0.18 0.215 0.12" color="#10151c"/>
    </frame>
    <frame name="leftKnee" on="bike.frame" position="0.14 - 0.1*bike.rider.feet, (0.21 + 0.08*bike.rider.feet), 0.72 - 0.2*bike.rider.feet">
      <sphere diameter="0.135" color="#27364d"/>
      <cone to-on="bike.frame" to="-0.28 0.1 0.87" diameter="0.13" tip="1.35" color="#27364d"/>
    </frame>
    <frame on="bike.frame" position="-0.15 + 0.15*bike.rider.feet, (0.23 + 0.15*bike.rider.feet), 0.4 - 0.3*bike.rider.feet">
      <cone to-on="leftKnee" to="0 0 0" diameter="0.095" tip="1.35" color="#27364d"/>
      <sphere position="0.06 0 -0.04" diameter="0.28 0.1 0.12" color="#151515"/>
    </frame>
    <frame on="bike.torso" position="0.3 0.29 0.36">
      <sphere diameter="0.1" color="#23262b"/>
      <cylinder to-on="bike.torso" to="0.1 0.19 0.53" diameter="0.105" color="#23262b"/>
      <cone to-on="bike.yoke" to="-0.03 0.31 0.82" diameter="0.1" tip="0.7" color="#23262b"/>
    </frame>
    <frame name="rightKnee" on="bike.frame" position="0.14 - 0.1*bike.rider.feet, -(0.21 + 0.08*bike.rider.feet), 0.72 - 0.2*bike.rider.feet">
      <sphere diameter="0.135" color="#27364d"/>
      <cone to-on="bike.frame" to="-0.28 -0.1 0.87" diameter="0.13" tip="1.35" color="#27364d"/>
    </frame>
    <frame on="bike.frame" position="-0.15 + 0.15*bike.rider.feet, -(0.23 + 0.15*bike.rider.feet), 0.4 - 0.3*bike.rider.feet">
      <cone to-on="rightKnee" to="0 0 0" diameter="0.095" tip="1.35" color="#27364d"/>
      <sphere position="0.06 0 -0.04" diameter="0.28 0.1 0.12" color="#151515"/>
    </frame>
    <frame on="bike.torso" position="0.3 -0.29 0.36">
      <sphere diameter="0.1" color="#23262b"/>
      <cylinder to-on="bike.torso" to="0.1 -0.19 0.53" diameter="0.105" color="#23262b"/>
      <cone to-on="bike.yoke" to="-0.03 -0.31 0.82" diameter="0.1" tip="0.7" color="#23262b"/>
    </frame>

    <road width="9" points="0 0; 40 0; 90 0; 140 0; 165 0; 190 0; 210 0.6; 232.5 6; 249 22.5; 255 45; 249 67.5;
          232.5 84; 210 89.5; 180 91; 150 98; 125 114; 100 130; 70 137; 35 138; 0 138; -30 137; -64.5 128.8;
          -89.8 103.5; -99 69; -89.8 34.5; -64.5 9.2; -40 1.5; -20 0; 0 0"/>
    <cone position="65 0 0.25" diameter="0.3" length="0.5" tip="0.15" color="orange"/>
    <cone position="90 0 0.25" diameter="0.3" length="0.5" tip="0.15" color="orange"/>
    <cone position="115 0 0.25" diameter="0.3" length="0.5" tip="0.15" color="orange"/>
    <cone position="140 0 0.25" diameter="0.3" length="0.5" tip="0.15" color="orange"/>
    <cone position="25 12 3.5" diameter="3.1" length="7" color="#2f6b3a"/>
    <cone position="55 -14 4" diameter="3.6" length="8" color="#3d7a3f"/>
    <cone position="85 15 4.5" diameter="4.0" length="9" color="#2f6b3a"/>
    <cone position="120 -13 5" diameter="4.5" length="10" color="#3d7a3f"/>
    <cone position="160 14 3.5" diameter="3.1" length="7" color="#2f6b3a"/>
    <cone position="200 -14 4" diameter="3.6" length="8" color="#3d7a3f"/>
    <cone position="245 -6 4.5" diameter="4.0" length="9" color="#2f6b3a"/>
    <cone position="268 30 5" diameter="4.5" length="10" color="#3d7a3f"/>
    <cone position="232 45 3.5" diameter="3.1" length="7" color="#2f6b3a"/>
    <cone position="262 76 4" diameter="3.6" length="8" color="#3d7a3f"/>
    <cone position="215 104 4.5" diameter="4.0" length="9" color="#2f6b3a"/>
    <cone position="165 80 5" diameter="4.5" length="10" color="#3d7a3f"/>
    <cone position="130 130 3.5" diameter="3.1" length="7" color="#2f6b3a"/>
    <cone position="85 120 4" diameter="3.6" length="8" color="#3d7a3f"/>
    <cone position="40 152 4.5" diameter="4.0" length="9" color="#2f6b3a"/>
    <cone position="-10 124 5" diameter="4.5" length="10" color="#3d7a3f"/>
    <cone position="-60 145 3.5" diameter="3.1" length="7" color="#2f6b3a"/>
    <cone position="-104 108 4" diameter="3.6" length="8" color="#3d7a3f"/>
    <cone position="-82 69 4.5" diameter="4.0" length="9" color="#2f6b3a"/>
    <cone position="-106 32 5" diameter="4.5" length="10" color="#3d7a3f"/>
    <cone position="-55 22 3.5" diameter="3.1" length="7" color="#2f6b3a"/>
    <cone position="-25 -14 4" diameter="3.6" length="8" color="#3d7a3f"/>

    <camera name="Follow" kind="follow" on="bike.frame" position="-4.2 -0.9 1.7" look="2 0 0.6"/>
    <camera name="Driver" kind="eye" on="bike.torso" position="0.17 0 0.72" look="10 0 -1.9" angle="75"/>
    <camera name="Beside" kind="follow" on="bike.frame" position="2.2 -2.9 1.1" look="0 0 0.75"/>
  </scene>
</rig>
