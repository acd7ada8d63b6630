"""The order in which a reader expects the values, each derived one beside what it comes from."""

_IDS = {
    "Left ventricle": """
        ivsd lvidd lvidd_i lvids lvpwd fs ivsd_m lvidd_m lvidd_m_i lvids_m lvpwd_m fs_m
        edv_a4c esv_a4c ef_a4c edv_a2c esv_a2c ef_a2c edv edv_i esv esv_i ef""",
    "Aorta and left atrium": "aortic_root aortic_root_i aortic_root_m la la_i la_m la_m_i",
    "Mitral inflow": "mv_e mv_a e_a mv_dt e_septal e_lateral e_e_septal e_e_lateral e_e_mean",
    "Aortic valve": """
        lvot lvot_vmax lvot_gradient lvot_mean_gradient lvot_vti sv sv_i
        av_vmax av_gradient av_mean_gradient av_vti ava ava_i ava_vmax""",
    "Right heart": "tapse tr_vmax tr_gradient ivc ivc_sniff ivc_collapse",
    "Body": "height weight bsa",
}
SECTIONS = tuple(_IDS)
SECTION_OF = {id: section for section, ids in _IDS.items() for id in ids.split()}
